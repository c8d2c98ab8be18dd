"""A terminal driver that answers `esc` without Textual's 100 ms wait."""

import codecs
import os
import select

from textual import constants
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver


class BriskDriver(LinuxDriver):
    def run_input_thread(self) -> None:
        """Textual's own loop looks for a lone escape only every 100 ms, whatever ESCDELAY says."""
        parser, decoder = XTermParser(), codecs.getincrementaldecoder("utf-8")("replace")
        while not self.exit_event.is_set():
            typed = ""
            if select.select([self.fileno], [], [], constants.ESCAPE_DELAY)[0]:
                typed = decoder.decode(os.read(self.fileno, 4096))
            # An empty feed would tell the parser that the input has ended.
            for event in parser.feed(typed) if typed else parser.tick():
                self.process_message(event)
