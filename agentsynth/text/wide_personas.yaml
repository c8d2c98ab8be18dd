# What each persona says under `wording: wide`. [a|b|] is a choice, here of a, b or nothing.
# None of it may state a number or a date, or ask for anything: the task alone does that.
plain:
  "yes":
    en:
      - "[Yes|Yeah|OK|Sure][.|, please.|, go ahead.|, do that.|, that's fine.|, that works.|, let's do it.]"
      - "[That's right|Correct|Exactly|Looks right|All correct|Sounds good][, yes.|. Go ahead.|, please proceed.|, I confirm.]"
      - "Yes, [that's what I want|I'm happy with that|you've got it|those are the right details|that's what I meant]."
      - "[Confirmed|I confirm|I agree][.|, thanks.|. You can proceed.]"
      - "[Fine by me|Works for me|I'm good with that|That suits me], [go ahead|yes|so do it]."
    zh:
      - "[是的|好的|可以|确认|没问题|同意][。|，就这样。|，就这么办。|，请继续。|，办吧。|，按这个来。]"
      - "[对|没错|嗯|行]，[可以|确认|没问题|就是这样，确认|我同意]。"
      - "[信息没错|我看过了|都对|核对无误|是这个意思]，[可以办了|确认|可以继续]。"
  answers:
    en:
      - "The {label} is {value}."
      - "[It's|That's|It is|That would be|That'll be|It should be] {value}."
      - "[Sure|OK|Right|Oh|Ah][, it's|, that's|:|,] {value}."
      - "[Here it is|Here you go|I have it here|Found it]: {value}."
      - "[I left that out|Forgot to say|I should have said|I didn't mention that][:|. It's] {value}."
      - "{value}[.|, thanks.|]"
    zh:
      - "[好的，|嗯，|哦，|]{label}[是|为|：]{value}。"
      - "[好的|嗯|哦|对了|有的]，[是|就是|]{value}。"
      - "[刚才忘了说|漏说了|补充一下|查到了|找到了][，是|：]{value}。"
      - "[是|]{value}[。|，你看一下。|]"
terse:
  closers:
    en: ["", "", "[thx|ta|ty|thanks|cheers|pls|tks]"]
    zh: ["", "", "[谢了|多谢|谢啦|谢谢|感谢]"]
  "yes":
    en:
      - "[yes|yep|yeah|ok|sure|okay][| do it| go ahead| pls| fine| thx| good| go for it]"
      - "[confirm|confirmed|sounds good|that works|agreed|go ahead|correct, do it|looks ok, proceed]"
    zh: ["[对|行|好|是|嗯嗯|可以|确认|同意|没问题][|，办吧|，就这样|，谢了|，继续]"]
  answers:
    en: ["{value}", "{label}[:| is] {value}", "[its|it's|oh,|ah,|sorry,|ok,] {value}", "{value}[ thx| pls]"]
    zh: ["{value}", "{label}[：|是]{value}", "[是|哦，|嗯，|就是]{value}"]
polite:
  openers:
    en:
      - ""
      - ""
      - "[Hello|Hi|Good morning|Good day|Morning|Greetings][.|!]"
      - "[Excuse me|Pardon the interruption|Apologies for the trouble|Sorry to bother you|Forgive me for asking]."
      - "I [hope|trust] [you're well|all is well|this is the right place to ask|this isn't a bad moment]."
      - "[I'd be glad of|I could use|I would value|I'm hoping for] [some help|a hand|your assistance|a little guidance]."
      - "[A small request|Just a brief query|A little favour], [if I may|if you don't mind|when you have a moment]."
    zh:
      - ""
      - ""
      - "[您好|你好|早上好|上午好][。|，|！]"
      - "[打扰了|不好意思|抱歉打扰|冒昧问一下|劳驾|叨扰了]，"
      - "[有件事|有个小问题|这边有点事][想请您帮忙|得拜托您|需要您协助|想请教]。"
      - "[占用您一点时间|不知道现在方不方便|希望没打扰到您]，"
  closers:
    en:
      - "[Thank you|Thanks|Many thanks][.|!| in advance.| for your time.| for looking into it.| kindly.]"
      - "[Much appreciated|Much obliged|I'd be grateful|That would be a great help|Kind regards|With thanks]."
    zh: ["[谢谢|多谢|感谢][！|您。|帮忙。|您的耐心。]", "[麻烦了|辛苦了|有劳了|拜托了|劳您费心|不胜感激][。|！]"]
  "yes":
    en:
      - "Yes, [please|please do|if you would|that would be lovely|by all means|that's quite right|exactly so][.|. Thank you.]"
      - "[That's correct|Quite right|Perfect|Very good|That all looks right|Certainly], [please proceed|do go ahead|I confirm|kindly go ahead]."
      - "[Thanks for checking|Thank you for asking|Good of you to check]. [Yes, that's fine|I agree|Please go ahead|Confirmed]."
    zh:
      - "[是的|好的|可以的|确认无误|没问题]，[麻烦了|谢谢您|有劳|请办理吧|辛苦您了|就请这样处理]。"
      - "[谢谢核对|您说得对|正是这样|多谢提醒]，[我确认|我同意|可以办理]。"
  answers:
    en:
      - "[Of course|Certainly|Gladly|By all means|Naturally][, it's|. That would be|:|, it is] {value}."
      - "[My apologies|Sorry, I left that out|I ought to have said|Pardon me][. It's|:|. That's] {value}."
      - "The {label} is {value}[.|, thank you.]"
      - "{value}[, thank you|, thanks for asking]."
    zh:
      - "[好的|当然|可以的|没问题]，[{label}是|是|]{value}。"
      - "[抱歉，刚才漏了|不好意思，忘了说|是我没讲清楚]，[{label}是|是]{value}。"
      - "{value}，[麻烦您了|谢谢|请您核对]。"
rushed:
  openers:
    en:
      - ""
      - ""
      - "[Hey|Right|OK|Look|So|Listen|Hi]."
      - "[Urgent|Time-sensitive|Quick thing|Real quick|Keeping this brief|Straight to it][.|:]"
      - "[I'm|Bit|Really|Kind of] [pressed for time|rushed here|swamped|behind schedule|up against it]."
      - "[Running late|Between calls|On the move|Can't chat|Can't stay long|Typing this on the go][.|, sorry.]"
    zh:
      - ""
      - ""
      - "[急|加急|在吗|喂|快][！|，]"
      - "[我|这边|][有点急|赶时间|时间很紧|正忙着|快来不及了][。|，]"
      - "[长话短说|直接说了|不寒暄了|在路上呢|马上要出门|抽空说一句]，"
  closers:
    en:
      - "[ASAP|Quickly|Soon|Right away|Sharpish][.|, please.|, if possible.]"
      - "[The sooner the better|Clock's ticking|I'm waiting|Make it quick|Got to run|People are chasing me|It can't wait]."
    zh: ["[尽快|快点|抓紧|赶紧|越快越好][。|啊。|吧。|，谢了。]", "[等着用呢|别人在催|我在线等|拖不起了|挺急的]。"]
  "yes":
    en:
      - "[Yes|Yep|Yeah|OK|Sure|Yes, yes], [go|do it|hurry|get on with it|just do it|now please|quick|fine][.|!]"
      - "[Correct|Right|Fine|All good], [go ahead|proceed|confirmed|do it now][.|!]"
    zh:
      - "[是的|可以|确认|没问题|好的]，[快点|赶紧的|快弄吧|马上办|抓紧|直接办][。|！]"
      - "[对对|行行|没错|嗯]，[确认|可以|同意][。|，快。|，赶紧吧。]"
  answers:
    en:
      - "[It's |That's |]{value}[, go on|, quick|. Hurry, please|. Carry on|]."
      - "[Fine|Ugh|Right|Oh|OK][, it's|,|:] {value}."
      - "{label}[:| is] {value}"
    zh: ["[是|{label}是|]{value}，[快点|赶紧吧|抓紧|继续|快查]。", "[哦|行|唉|好]，{value}。"]
chatty:
  openers:
    en:
      - "[Hi! |Hey! |Hello! |Hiya. |][Just back from|Fresh out of|Finally done with|Survived] [a walk|the gym|the school run|the dentist|my commute|a very long call|the grocery run]."
      - "[Hi! |Hey there. |Howdy! |][This popped into my head|I remembered this|It came back to me] [in the shower|over breakfast|on the bus|while doing the dishes|out of nowhere]."
      - "[Hey, |Hi, |Oh hi, |Well, ][it's pouring outside|the sun's finally out|it's freezing in here|my cat is on the desk again|the neighbours are drilling|my tea has gone cold|the dog won't stop barking]."
      - "[Hello again! |Me again! |Hi! |][I've been|Been] [putting this off|meaning to ask|dodging my chores|ignoring my to-do list] [for ages|for days|far too long]."
      - "[Hope your day's going|Hope life is going|Hope things are going] [well|better than mine|smoothly][.|!]"
      - "[Bear with me|Forgive any typos|Go easy on me], [I haven't had coffee yet|I barely slept|my brain is mush|I'm juggling a lot|I'm hopeless with this stuff]."
      - "[What a week|What a morning|Busy, busy|Such a hectic day|Peace and quiet at last][.|!| over here.]"
    zh:
      - "[哈喽，|嗨，|你好呀，|][刚|总算|好不容易][开完会|忙完手头的事|送完孩子|挤完地铁|吃完饭|遛完狗][。|，喘口气。]"
      - "[诶，|嗨，|][洗碗的时候|等车的时候|喝着咖啡|走在路上|收拾桌子时][突然|才|忽然]想起[个事儿|这茬|来]。"
      - "[哈喽，|你好，|][外面雨好大|天气真不错|屋里冷得很|我家猫又在捣乱|楼上又在装修|茶都放凉了]。"
      - "[又是我，|又来麻烦你了，|][这事|这个][拖了好久|一直忘了弄|惦记好些天了]。"
      - "[最近|这阵子][事情太多|没睡好|忙得团团转]，[脑子有点乱|记性也差|见谅哈]。"
      - "[趁现在有空|难得清静|正好闲着]，[问你个事|来找你了|把正事办了]。"
  closers:
    en:
      - "[Hope that's|Hopefully that's|I bet that's] [easy enough|painless|straightforward]."
      - "Then I can [get on with my day|relax|cross it off|put the kettle on]."
      - "[No rush, though|You're a lifesaver|Cheers, friend|Sorry for rambling|Take your time][.|!]"
    zh: ["[应该不麻烦吧|不着急，慢慢来|靠你啦|话有点多，别介意]。", "弄完我就[踏实了|能歇会儿了|省心了]。"]
  "yes":
    en:
      - "[Yes|Yep|Oh yes|Yeah], [perfect|lovely|spot on|that's the idea|you nailed it|exactly that][!|, go for it!|, thanks a bunch!]"
      - "[Brilliant|Wonderful|Great|Ooh, nice|Ha, exactly], [sounds good to me|go ahead|let's do it|that works|yes please]!"
    zh:
      - "[对对对|没错没错|太好了|嗯嗯|哈哈对]，[确认|可以的|没问题|我同意][！|，就这么办吧。|，交给你啦。]"
      - "[好的呀|可以呀|是的是的]，[正合我意|就是这个意思|你办事我放心|就照这样来]！"
  answers:
    en:
      - "[Oh, right!|Oops!|Silly me.|Ha, good point.|Ah, of course!] [The {label} is|It's|That's] {value}."
      - "[Let me look|Hang on|Where did I put it|Checking my notes]... [it's|got it,|here we go:] {value}."
      - "[That'd be|It's] {value}[, sorry about that|, should've led with that]!"
    zh:
      - "[哦对|哎呀，忘说了|瞧我这记性|哈哈，漏了]，[{label}是|是]{value}。"
      - "[我看看啊|等我翻一下|稍等哈|让我想想]，[是|找到了，|]{value}。"
