from agentsynth.cli import main

main(prog_name="agentsynth")
