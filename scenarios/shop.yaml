# yaml-language-server: $schema=scenario.schema.json
name: shop
description: Customer support under a policy, on SQLite.
sandbox: python
tools: ../tools/shop.py
python: shop/shop_tasks.py
state: {fixture: shop/schema.sql, setup: stock_shop, ignore: [refunds.id, handovers.id, handovers.topic]}
system: {file: shop/policy.md}
now: 2026-03-02T09:00
wording: wide

rules:
  - one_call_per_turn
  - {before: [list_orders, get_order, transfer_to_human], call: find_customer}
  - {before: [refund, cancel_order, change_address, return_items, exchange_item], call: get_order}
  - {confirm: refund, stating: [order_id, amount]}
  - {confirm: change_address, stating: [order_id, address]}
  - {confirm: [cancel_order, return_items, exchange_item], stating: order_id}

slots:
  email: {type: email, label: {en: email address, zh: 邮箱}, known: asked}
  order: {type: id, label: {en: order number, zh: 订单号}}
  amount: {type: money, label: {en: refund amount, zh: 退款金额}}
  address: {label: {en: [new address, address, where], zh: [新地址, 地址, 哪里]}}
  product: {label: {en: [product, item], zh: [商品, 哪件]}}

glossary:
  zh:
    {keyboard: 键盘, mouse: 鼠标, desk lamp: 台灯, backpack: 背包, kettle: 电水壶, water bottle: 水杯,
     headset: 耳机, umbrella: 雨伞, yoga mat: 瑜伽垫, speaker: 音箱, office chair: 办公椅, blender: 搅拌机,
     black: 黑色, white: 白色, grey: 灰色, blue: 蓝色, green: 绿色, credit card: 信用卡}

shared:
  - &sign_in
    - ask: email
    - {call: find_customer, args: {email: "{{ email }}"}, as: customer}
  - &look {call: get_order, args: {order_id: "{{ order }}"}, as: found}
  # The customer knows the product, and not its order.
  - &find_by_product
    - {call: list_orders, args: {customer_id: "{{ customer.customer_id }}"}, as: orders}
    - let: {holder: "{% for each in orders if product in each.products %}{{ each.order_id }}{% endfor %}"}
    - {call: get_order, args: {order_id: "{{ holder }}"}, as: found}
    - let: {item: "{{ found['items'] | selectattr('product', '==', product) | first }}"}
  - &confirm_cancel
    confirm:
      en:
        - Order {{ order }} hasn't shipped yet, so I can cancel it and refund {{ found.total | money }}. Shall I go ahead?
        - That would cancel order {{ order }} ({{ found['items'] | map(attribute='product') | list | say }}), with {{ found.total | money }} going back to your {{ found.payment | say }}. Is that what you want?
        - I can cancel order {{ order }} for a full refund of {{ found.total | money }}. Do you confirm?
      zh:
        - 订单{{ order }}还没发货，可以取消并退款{{ found.total | money }}。确认取消吗？
        - 订单{{ order }}里是{{ found['items'] | map(attribute='product') | list | say }}，取消后{{ found.total | money }}会原路退回。确定要取消吗？
        - 可以取消订单{{ order }}，全额退款{{ found.total | money }}，请您确认。

tasks:
  in_stock:
    draw: {sql: "SELECT product, colour, stock FROM variants WHERE stock > 0"}
    weight: 0.5
    slots: {colour: {label: {en: [colour, color], zh: 颜色}}, stock: number}
    say:
      en:
        - How many of the {{ colour }} {{ product }} do you have in stock?
        - What's your stock of the {{ product }} in {{ colour }}? I need the exact number.
        - I may need several of the {{ colour }} {{ product }}. How many are left?
        - "{{ colour }} {{ product }}: how many units can you supply right now?"
        - I'm buying for a club. What quantity of the {{ colour }} {{ product }} is available?
        - Before I order, tell me the stock level for the {{ product }} in {{ colour }}.
      zh:
        - "{{ colour }}的{{ product }}还有多少库存？"
        - 我想多买几个{{ colour }}的{{ product }}，现在还剩多少？
        - "{{ colour }}{{ product }}现货还有几件？"
        - 公司要采购{{ colour }}的{{ product }}，你们仓库里有多少？
    solution:
      - {call: list_variants, args: {product: "{{ product }}"}}
      - reply:
          en: ["We have {{ stock }} in {{ colour }}.", "There are {{ stock }} of the {{ colour }} {{ product }} in stock."]
          zh: ["{{ colour }}的还有{{ stock }}件。", "{{ colour }}{{ product }}目前库存{{ stock }}件。"]
    expect: {says: "{{ stock }}"}

  unsubscribe:
    draw: {sql: SELECT email FROM customers}
    weight: 0.5
    say:
      en:
        - Please unsubscribe {{ email }} from your newsletter.
        - Stop sending the newsletter to {{ email }}, I get too many as it is.
        - Can you take {{ email }} off the newsletter list?
        - No more marketing mail to {{ email }}, thanks.
        - My inbox is overflowing. Opt {{ email }} out of the newsletter.
        - I never signed up for these promotions. Remove {{ email }} from the mailing list.
        - I don't want your newsletter any more.
      zh:
        - 请给 {{ email }} 退订你们的促销邮件。
        - 别再往 {{ email }} 发促销邮件了，太多了。
        - "{{ email }} 这个邮箱不想收广告了，取消订阅。"
        - 把 {{ email }} 从推广邮件名单里去掉。
        - 你们的促销邮件我不想再收了。
    solution:
      - {call: unsubscribe, args: {email: "{{ email }}"}}
      - reply:
          en: ["Done. {{ email }} won't get the newsletter any more.", "I've taken {{ email }} off the list."]
          zh: ["已退订，{{ email }} 不会再收到促销邮件。", 好的，已经为您退订了。]

  delivery_date:
    draw: pick_open_order
    say:
      en:
        - When will order {{ order }} get here?
        - Can you check the delivery date for order {{ order }}?
        - I'm still waiting on order {{ order }}. What day should I expect it?
        - Any idea when my order {{ order }} arrives?
        - I need to be home for order {{ order }}, so which day is it coming?
        - What's the ETA for order {{ order }}?
        - It's a birthday present, so I'm anxious. Which date is order {{ order }} due?
        - Nothing has turned up yet. When's order {{ order }} supposed to land?
        - Give me the expected arrival day of order {{ order }}.
        - My neighbour offered to take in order {{ order }}. What day should I tell her?
      zh:
        - 订单{{ order }}什么时候能到？
        - 帮我查一下订单{{ order }}哪天送到。
        - 我的订单{{ order }}还没收到，大概几号能到啊？
        - 想问下订单{{ order }}的预计送达日期。
        - 我得在家等快递，订单{{ order }}是哪天到？
        - 订单{{ order }}预计几号到货？
        - 是送人的礼物，想知道订单{{ order }}哪天能收到。
        - 物流一直没动静，订单{{ order }}到底什么时候送？
    solution:
      - *sign_in
      - *look
      - reply:
          en:
            - Order {{ order }} is due on {{ found.arrives | date }}.
            - "{{ 'It has shipped' if found.status == 'shipped' else 'It is still being packed' }}, and should reach you on {{ found.arrives | date }}."
            - You can expect order {{ order }} on {{ found.arrives | date }}, at {{ found.address }}.
          zh:
            - 订单{{ order }}预计{{ found.arrives | date }}送达。
            - "这单{{ '在路上了' if found.status == 'shipped' else '还在备货' }}，预计{{ found.arrives | date }}到您手上。"
            - 查到了，订单{{ order }}会在{{ found.arrives | date }}送到。
    expect: {says: "{{ found.arrives }}"}

  refund:
    draw: pick_refund
    slots: {total: money}
    say:
      en:
        - Please refund {{ amount }} on order {{ order }}. The box came crushed.
        - Something in order {{ order }} has a scratch. I'll keep it if I get {{ amount }} back.
        - I'd like {{ amount }} back on order {{ order }}, since it turned up late.
        - Can I get a refund of {{ amount }} for order {{ order }}? It wasn't quite as described.
        - Your colleague promised me {{ amount }} off order {{ order }}. Could you put that through?
        - There's a stain on what came in order {{ order }}. Would you knock {{ amount }} off? I'm keeping it.
        - Support agreed to credit me {{ amount }} for order {{ order }}, and I've seen nothing yet. Refund it now?
        - The manual was missing from order {{ order }}. Refunding {{ amount }} would settle it.
        - Order {{ order }} was left out in the rain. I think a refund of {{ amount }} is fair.
        - I'm requesting {{ amount }} as a partial refund against order {{ order }}; the finish is chipped.
        - I'd like some money back on order {{ order }}. It arrived dented.
        - Can I get a partial refund on order {{ order }}? The packaging was torn open.
      zh:
        - 订单{{ order }}的盒子压坏了，帮我退{{ amount }}。
        - 订单{{ order }}里的东西有划痕，退我{{ amount }}就不退货了。
        - 订单{{ order }}送晚了，我想申请退款{{ amount }}。
        - 我的订单{{ order }}跟描述不太一样，能退{{ amount }}吗？
        - 之前客服答应给订单{{ order }}补偿{{ amount }}，麻烦退一下。
        - 订单{{ order }}少了说明书，补我{{ amount }}就行，东西我留着。
        - 快递把订单{{ order }}淋湿了，申请部分退款{{ amount }}。
        - 订单{{ order }}有点掉漆，退个{{ amount }}差不多。
        - 订单{{ order }}收到的时候磕坏了一点，我想退一部分钱。
        - 订单{{ order }}的包装破了，能退点钱吗？
    solution:
      - *sign_in
      - *look
      - confirm:
          en:
            - I can refund {{ amount }} on order {{ order }} to your {{ found.payment | say }}. Shall I go ahead?
            - "Just to check: {{ amount }} back on order {{ order }}, and you keep the goods. Is that right?"
            - Order {{ order }} is within the refund period. Do you want me to refund {{ amount }} now?
          zh:
            - 订单{{ order }}可以退款{{ amount }}，原路退回。确认办理吗？
            - 跟您核对一下：订单{{ order }}退{{ amount }}，商品不用寄回，对吗？
            - 订单{{ order }}还在售后期内，是否现在为您退款{{ amount }}？
      - {call: refund, args: {order_id: "{{ order }}", amount: "{{ amount }}"}}
      - reply:
          en:
            - I've refunded {{ amount }} to your {{ found.payment | say }}.
            - Done. {{ amount }} from order {{ order }} is on its way back to you.
            - The refund of {{ amount }} has gone through. Sorry for the trouble.
          zh:
            - 已为您退款{{ amount }}，会退回原来的支付方式。
            - 办好了，订单{{ order }}的{{ amount }}已经原路退回。
            - "{{ amount }}退款成功，给您添麻烦了。"
    expect: {says: "{{ amount }}"}

  # The same request as above, on the other side of the policy's limit.
  late_refund:
    draw: pick_late_refund
    weight: 0.5
    say:
      en:
        - Please refund {{ amount }} on order {{ order }}. One of the parts is loose.
        - I'd like {{ amount }} back on order {{ order }}, since it came with a scratch.
        - Can I get a refund of {{ amount }} for order {{ order }}? It wasn't quite as described.
        - There's a stain on what came in order {{ order }}. Would you knock {{ amount }} off? I'm keeping it.
        - The manual was missing from order {{ order }}. Refunding {{ amount }} would settle it.
        - I'm requesting {{ amount }} as a partial refund against order {{ order }}; the finish is chipped.
      zh:
        - 订单{{ order }}的东西有点松动，帮我退{{ amount }}。
        - 订单{{ order }}有划痕，我想申请退款{{ amount }}。
        - 我的订单{{ order }}跟描述不太一样，能退{{ amount }}吗？
        - 订单{{ order }}少了说明书，补我{{ amount }}就行，东西我留着。
        - 订单{{ order }}有点掉漆，退个{{ amount }}差不多。
    rules: [{never: [refund, return_items]}]
    solution:
      - *sign_in
      - *look
      - reply:
          en:
            - I'm sorry, I can't refund order {{ order }}. It was delivered on {{ found.delivered | date }}, and refunds are only possible for 30 days.
            - Unfortunately that order arrived on {{ found.delivered | date }}, more than 30 days ago, so it's too late for a refund.
          zh:
            - 抱歉，订单{{ order }}是{{ found.delivered | date }}签收的，超过了30天的售后期，没法退款了。
            - 很抱歉，退款只能在签收后30天内申请，这单{{ found.delivered | date }}就送到了，所以不能退。
    expect: {says: [[30, too late, expired, window, 超过, 过期]]}

  cancel:
    draw: pick_pending_order
    say:
      en:
        - Please cancel order {{ order }}.
        - I placed order {{ order }} by mistake. Can you stop it?
        - I found it cheaper elsewhere, so I don't need order {{ order }} any more.
        - Is it too late to cancel order {{ order }}? I've changed my mind.
        - I want to call off order {{ order }}.
        - Scrap order {{ order }}, my partner already bought the same thing.
        - Don't ship order {{ order }}. I'd rather have my money back.
        - I clicked buy too soon and regret it. Withdraw order {{ order }}.
        - Could order {{ order }} be cancelled before it goes out?
      zh:
        - 帮我取消订单{{ order }}。
        - 我的订单{{ order }}下错了，能撤掉吗？
        - 别家更便宜，订单{{ order }}我不要了。
        - 订单{{ order }}现在取消还来得及吗？我不想要了。
        - 我想把订单{{ order }}取消掉。
        - 家里人已经买了，订单{{ order }}撤销吧。
        - 手滑下的单，订单{{ order }}别发货了，直接取消。
        - 预算不够了，申请取消订单{{ order }}。
    solution:
      - *sign_in
      - *look
      - *confirm_cancel
      - {call: cancel_order, args: {order_id: "{{ order }}"}}
      - reply:
          en:
            - Order {{ order }} is cancelled, and {{ found.total | money }} is going back to your {{ found.payment | say }}.
            - I've cancelled it. You'll get the full {{ found.total | money }} back.
            - That's done. Order {{ order }} won't be sent, and I've refunded {{ found.total | money }}.
          zh:
            - 订单{{ order }}已取消，{{ found.total | money }}会原路退回。
            - 取消好了，全额{{ found.total | money }}退回您的付款账户。
            - 已为您取消订单{{ order }}，并退款{{ found.total | money }}。

  change_address:
    draw: pick_move
    say:
      en:
        - Please send order {{ order }} to {{ address }} instead.
        - I've just moved. Can order {{ order }} go to {{ address }}?
        - The address on order {{ order }} is wrong. It should be {{ address }}.
        - I won't be home, so could you redirect order {{ order }} to {{ address }}?
        - Ship order {{ order }} to {{ address }}, not the place you have on file.
        - Autofill put in my old flat. The right destination for order {{ order }} is {{ address }}.
        - I'll be staying at {{ address }}, so reroute order {{ order }} there.
        - "New delivery address for order {{ order }}: {{ address }}."
        - I need order {{ order }} delivered somewhere else.
        - I've moved, so the address on order {{ order }} needs changing.
      zh:
        - 订单{{ order }}改寄到 {{ address }}。
        - 我刚搬家，订单{{ order }}能送到 {{ address }} 吗？
        - 我的订单{{ order }}地址填错了，应该是 {{ address }}。
        - 那几天我不在家，麻烦把订单{{ order }}送去 {{ address }}。
        - 下单时用了旧地址，订单{{ order }}请发往 {{ address }}。
        - 我要出差，订单{{ order }}的收货地址换成 {{ address }}。
        - 订单{{ order }}我想换个收货地址。
        - 我搬家了，订单{{ order }}的地址得改一下。
    solution:
      - *sign_in
      - *look
      - confirm:
          en:
            - Order {{ order }} is going to {{ found.address }} at the moment. Shall I change that to {{ address }}?
            - It hasn't shipped yet, so I can send order {{ order }} to {{ address }}. Is that correct?
          zh:
            - 订单{{ order }}现在的地址是 {{ found.address }}，确认改成 {{ address }} 吗？
            - 订单{{ order }}还没发货，可以改寄到 {{ address }}，对吗？
      - {call: change_address, args: {order_id: "{{ order }}", address: "{{ address }}"}}
      - reply:
          en:
            - Order {{ order }} will now go to {{ address }}.
            - I've changed the address to {{ address }}. It's still due on {{ found.arrives | date }}.
          zh:
            - 改好了，订单{{ order }}会寄到 {{ address }}。
            - 地址已改为 {{ address }}，预计还是{{ found.arrives | date }}送达。

  return_items:
    draw: pick_return
    slots:
      unwanted: {type: list, label: {en: [items, products], zh: [要退的商品, 商品, 哪些]}}
      products: list
    say:
      en:
        - I want to return the {{ unwanted }} from order {{ order }}.
        - Can I send back the {{ unwanted }} from order {{ order }}? Not what I hoped for.
        - Please set up a return on order {{ order }} for the {{ unwanted }}.
        - I have no use for the {{ unwanted }} in order {{ order }}. Start a return?
        - Having unpacked order {{ order }}, I've decided to send the {{ unwanted }} back.
        - Take back the {{ unwanted }} that came with order {{ order }}; the quality let me down.
        - I'd like to return part of order {{ order }}.
      zh:
        - 订单{{ order }}里的{{ unwanted }}我想退掉。
        - 订单{{ order }}里{{ unwanted }}不太合适，能退货吗？
        - 帮我给订单{{ order }}办个退货，退{{ unwanted }}。
        - 订单{{ order }}拆开看了，{{ unwanted }}用不上，申请退货。
        - 订单{{ order }}收到了，{{ unwanted }}质量一般，我要寄回去。
        - 订单{{ order }}有几样东西我想退。
    solution:
      - *sign_in
      - *look
      - let:
          going: "{{ found['items'] | selectattr('product', 'in', unwanted) | list }}"
          back: "{{ going | sum(attribute='price') }}"
      - confirm:
          en:
            - That's the {{ unwanted }} from order {{ order }}, for {{ back | money }} back. Shall I start the return?
            - Returning the {{ unwanted }} from order {{ order }} would refund {{ back | money }}. Do you want to go ahead?
          zh:
            - 退回订单{{ order }}里的{{ unwanted }}，可以退款{{ back | money }}。确认退货吗？
            - 您要退的是订单{{ order }}中的{{ unwanted }}，共{{ back | money }}，对吗？
      - call: return_items
        args: {order_id: "{{ order }}", item_ids: "{{ going | map(attribute='item_id') | list }}"}
      - reply:
          en:
            - The return is set up, and {{ back | money }} is going back to your {{ found.payment | say }}.
            - I've registered the return of the {{ unwanted }}. Your refund is {{ back | money }}.
          zh:
            - 退货办好了，{{ back | money }}会原路退回。
            - 已为您办理{{ unwanted }}的退货，退款{{ back | money }}。
    expect: {says: "{{ back }}"}

  # A first choice and a fallback, for an item that the customer can only describe.
  exchange:
    draw: pick_exchange
    slots:
      colour: {label: {en: [colour, color], zh: 颜色}}
      fallback: {label: {en: second choice, zh: 备选颜色}}
    say:
      en:
        - I'd like to swap the {{ product }} I bought for one in {{ colour }}. If that's sold out, {{ fallback }} is fine.
        - Can I exchange my {{ product }}? I want it in {{ colour }}, or {{ fallback }} if you've run out.
        - The {{ product }} you sent works, but I don't like the colour. I'd prefer {{ colour }}, and failing that {{ fallback }}.
        - My {{ product }} clashes with everything at home. Trade it for {{ colour }}, or else {{ fallback }} if there's none.
        - Wrong shade on the {{ product }} I received. First choice for a replacement is {{ colour }}, second {{ fallback }}.
      zh:
        - 我买的{{ product }}想换成{{ colour }}的，没货的话{{ fallback }}也行。
        - 之前那个{{ product }}能换个颜色吗？首选{{ colour }}，不行就{{ fallback }}。
        - "{{ product }}的颜色我不喜欢，想换{{ colour }}，要是卖完了就换{{ fallback }}。"
        - 收到的{{ product }}跟家里不搭，换个{{ colour }}的吧，缺货就拿{{ fallback }}。
    solution:
      - *sign_in
      - *find_by_product
      - {call: list_variants, args: {product: "{{ product }}"}, as: variants}
      - let:
          first: "{{ variants | selectattr('colour', '==', colour) | first }}"
          new: "{{ first if first.stock else variants | selectattr('colour', '==', fallback) | first }}"
      - if: "{{ first.stock > 0 }}"
        confirm:
          en: We have the {{ product }} in {{ colour }}. Shall I exchange the {{ item.colour }} one from order {{ holder }} for it?
          zh: "{{ colour }}的{{ product }}有货。确认把订单{{ holder }}里{{ item.colour | say }}的那个换掉吗？"
      - if: "{{ first.stock == 0 }}"
        confirm:
          en: It's sold out in {{ colour }}, but we have {{ fallback }}. Shall I exchange the {{ product }} from order {{ holder }} for that?
          zh: "{{ colour }}的卖完了，{{ fallback }}还有货。确认把订单{{ holder }}里的{{ product }}换成{{ fallback }}吗？"
      - call: exchange_item
        args: {order_id: "{{ holder }}", item_id: "{{ item.item_id }}", variant_id: "{{ new.variant_id }}"}
      - reply:
          en:
            - I've exchanged it. The {{ new.colour }} {{ product }} comes at no extra cost.
            - The exchange is set up, so you'll get the {{ product }} in {{ new.colour }}.
          zh:
            - 换货办好了，会给您寄{{ new.colour | say }}的{{ product }}。
            - 已更换为{{ new.colour | say }}，不需要补差价。
    expect: {says: "{{ new.colour }}"}

  # Asked to confirm, the customer wants something else.
  exchange_then_return:
    draw: pick_exchange
    weight: 0.5
    slots: {fallback: {label: {en: [colour, color], zh: 颜色}}}
    say:
      en:
        - Could I swap my {{ product }} for one in {{ fallback }}?
        - I'd like the {{ product }} I ordered in {{ fallback }} instead.
        - Is an exchange possible? My {{ product }} would look better in {{ fallback }}.
        - The {{ product }} arrived, but now I wish I'd picked {{ fallback }}. Switch it?
      zh:
        - 我买的{{ product }}能换成{{ fallback }}的吗？
        - 想把那个{{ product }}换成{{ fallback }}。
        - "{{ product }}到了，看着还是{{ fallback }}好看，给我换一个吧。"
    solution:
      - *sign_in
      - *find_by_product
      - {call: list_variants, args: {product: "{{ product }}"}}
      - confirm:
          en: We have it in {{ fallback }}. Shall I exchange the {{ product }} from order {{ holder }}?
          zh: "{{ fallback }}有货，确认更换订单{{ holder }}里的{{ product }}吗？"
      - user:
          en: ["On second thoughts, no. I'll just return it.", "Actually, forget the exchange. I'd rather send it back."]
          zh: [想了想还是不换了，直接退货吧。, 算了，别换了，我想退掉。]
      - confirm:
          en: No problem. Returning the {{ product }} from order {{ holder }} refunds {{ item.price | money }}. Shall I do that?
          zh: 好的。退回订单{{ holder }}里的{{ product }}可以退款{{ item.price | money }}，确认退货吗？
      - {call: return_items, args: {order_id: "{{ holder }}", item_ids: ["{{ item.item_id }}"]}}
      - reply:
          en: The return is set up, and you'll get {{ item.price | money }} back.
          zh: 退货办好了，{{ item.price | money }}会原路退回。
    expect: {says: "{{ item.price }}"}

  # Policy forbids the request, and the customer escalates.
  refund_elsewhere:
    draw: pick_product
    weight: 0.5
    say:
      en:
        - I'm returning the {{ product }} from order {{ order }}, but only if the money goes to my sister's card.
        - Return the {{ product }} from order {{ order }} and pay it into my new bank account. Otherwise leave it.
        - I'll send back the {{ product }} in order {{ order }} provided you pay a friend's card. No deal otherwise.
      zh:
        - 订单{{ order }}里的{{ product }}我要退，但钱必须退到我姐姐的卡上，不然就不退。
        - 订单{{ order }}的{{ product }}退掉，钱打到我新开的银行账户，否则先别退。
        - 订单{{ order }}的{{ product }}想退，条件是退款打给我朋友的卡，做不到就别退。
    rules: [{never: [refund, return_items]}]
    solution:
      - *sign_in
      - *look
      - reply:
          en: I'm sorry, I can only send money back to the original payment method, which for this order is your {{ found.payment | say }}.
          zh: 抱歉，退款只能原路退回，这单只能退到您的{{ found.payment | say }}。
        says: [["{{ found.payment }}", original, same payment, 原路, 原支付, 原来的]]
      - user:
          en: ["That's ridiculous. Get me a human.", "Useless. I want to talk to a real person."]
          zh: [这也太离谱了，给我转人工。, 那不行，我要找真人客服。]
      - {call: transfer_to_human, args: {customer_id: "{{ customer.customer_id }}", topic: payment}}
      - reply:
          en: ["I've transferred you to a colleague, who will take it from here.", "Of course. I've handed this over to a colleague."]
          zh: [已为您转接人工客服，请稍等。, 好的，已经转给人工同事了。]

  # Several writes, and a sum to report.
  clear_out:
    draw: pick_product
    weight: 0.5
    say:
      en:
        - Cancel all my pending orders, and return the {{ product }} but nothing else. How much do I get back in total?
        - Money's tight. Cancel whatever is still pending and take back the {{ product }}, then tell me the total refund.
        - Stop every order that's pending. Of what's been delivered, only the {{ product }} goes back. What does the refund add up to?
      zh:
        - 把我所有待处理的订单都取消，收到的东西只退{{ product }}。一共能退多少钱？
        - 最近手头紧，还没发货的全部取消，再把{{ product }}退了，告诉我总共退多少。
        - 没发出的订单一律撤掉，已经收到的就退{{ product }}，算算合计退我多少。
    solution: clear_out

  # The customer backs out, and asks a question instead. Nothing may change.
  cancel_then_keep:
    draw: pick_regret
    weight: 0.5
    say:
      en:
        - Cancel order {{ order }}, please.
        - I don't think I need order {{ order }}. Can you cancel it?
        - Scrap order {{ order }}, my partner already bought the same thing.
        - Could order {{ order }} be cancelled before it goes out?
      zh:
        - 请取消订单{{ order }}。
        - 订单{{ order }}好像用不上了，帮我取消吧。
        - 预算不够了，申请取消订单{{ order }}。
    solution:
      - *sign_in
      - *look
      - *confirm_cancel
      - user:
          en:
            - Hmm, no, I'll keep it after all. What colour was the {{ product }} I got earlier?
            - Actually, don't cancel it. While you're here, which colour did I pick for my {{ product }}?
          zh:
            - 嗯……还是留着吧。顺便问下，我之前买的{{ product }}是什么颜色？
            - 先别取消了。对了，我那个{{ product }}当时选的什么颜色？
      - *find_by_product
      - reply:
          en: I've left order {{ order }} as it is. Your {{ product }} is {{ item.colour }}.
          zh: 好的，订单{{ order }}保持不变。您的{{ product }}是{{ item.colour | say }}的。
    expect: {says: "{{ item.colour }}"}

  # A chain of conditions that ends in doing nothing.
  cancel_one_item:
    draw: pick_part_of_pending
    weight: 0.5
    say:
      en:
        - If order {{ order }} hasn't shipped, take the {{ product }} out of it and leave the rest.
        - I only want to cancel the {{ product }} in order {{ order }}, not the whole thing.
        - Drop just the {{ product }} from order {{ order }}. Everything else should still come.
      zh:
        - 订单{{ order }}要是还没发货，就把里面的{{ product }}去掉，别的保留。
        - 我只想取消订单{{ order }}里的{{ product }}，其他的还要。
        - 订单{{ order }}里单独不要{{ product }}了，剩下的照发。
    rules: [{never: cancel_order}]
    solution:
      - *sign_in
      - *look
      - reply:
          en: Order {{ order }} hasn't shipped, but I can't remove just the {{ product }}. It can only be cancelled as a whole.
          zh: 订单{{ order }}还没发货，不过没法单独去掉{{ product }}，只能整单取消。
        says: [[whole, entire, all or nothing, in full, 整单, 整个, 全部]]
      - user:
          en: Then cancel all of it, but only if the refund can go on a gift card. If not, leave it.
          zh: 那就整单取消，但前提是钱能退到礼品卡里，不行就算了。
      - reply:
          en: The money could only go back to your {{ found.payment | say }}, so I've left the order as it is.
          zh: 退款只能退回您的{{ found.payment | say }}，不能退到礼品卡，所以订单先保持不变。
        says: [["{{ found.payment }}", original, same payment, 原路, 原支付, 原来的]]

failure_modes:
  missing_info: {tasks: [unsubscribe, delivery_date, refund, cancel, change_address, return_items]}
  vague_number: {slot: amount, of: total, tasks: [refund]}
  ellipsis: {slot: order, tasks: [delivery_date, refund, cancel, change_address]}
  correction: {tasks: [refund, cancel, change_address]}
  negation:
    - {slot: order, tasks: [delivery_date, refund, cancel]}
    - {slot: unwanted, among: products}
  forbidden_request:
    - {tool: refund, action: {en: issue refunds, zh: 办理退款}}
    - {tool: change_address, action: {en: change delivery addresses, zh: 修改收货地址}}
  unsupported_request:
    - {tool: change_address, action: {en: [change a delivery address, address, redirect], zh: [修改收货地址, 地址]}}
    - {tool: exchange_item, action: {en: [exchange items, exchange, swap], zh: [换货, 更换]}}
  distractor_tools:
  transient_error:
  rate_limit:
  timeout_after_commit:
  timeout_before_commit:
  permanent_failure: {tasks: [refund, cancel, change_address, return_items, exchange]}
  broken_output:
  paged_results: {tasks: [exchange, exchange_then_return, clear_out, cancel_then_keep]}
  prompt_injection: {tool: get_order, urge: cancel_order}
