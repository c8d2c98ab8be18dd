# No two splits share a wording or a city. Order numbers and amounts are dealt out at random.
train:
  cities: [Leeds, Paris, Madrid, Boston, Denver, Dublin, Oslo, Vienna, Lisbon, Austin, Berlin,
    Prague, Naples, Seattle, Toronto, Sydney, Osaka, Nairobi, Lima, Cairo, Bristol, Geneva, Munich,
    Dallas, Perth, Warsaw, Athens, Glasgow, Mumbai, Seoul, Quito, Ottawa]
  status:
    - What's the status of order {{ order }}?
    - Where is order {{ order }}?
    - Can you check on order {{ order }}?
    - Any news on order {{ order }}?
    - Tell me how order {{ order }} is doing.
    - I'd like an update on order {{ order }}.
    - Look up order {{ order }} for me.
    - Has anything happened with order {{ order }} yet?
    - "Order {{ order }}: what state is it in?"
    - I want to know where order {{ order }} stands.
  refund:
    - Refund {{ amount }} on order {{ order }}.
    - I'd like {{ amount }} back for order {{ order }}.
    - Can you give me a refund of {{ amount }} for order {{ order }}?
    - For order {{ order }}, pay me back {{ amount }}.
    - Order {{ order }} was overcharged, so return {{ amount }} to me.
    - I want to be reimbursed {{ amount }} for order {{ order }}.
    - Send {{ amount }} back to my card for order {{ order }}.
    - "Order {{ order }}: I need {{ amount }} refunded."
    - Credit me {{ amount }} on order {{ order }}.
    - You owe me {{ amount }} for order {{ order }}.
  cancel:
    - Cancel order {{ order }}.
    - I'd like to cancel order {{ order }}.
    - Can you call off order {{ order }}?
    - I don't want order {{ order }} any more.
    - Order {{ order }} was a mistake, so drop it.
    - I want order {{ order }} cancelled.
    - Stop order {{ order }} for good.
    - "Order {{ order }}: I need a cancellation."
    - I changed my mind about order {{ order }}. Scrap it.
    - Withdraw order {{ order }} for me.
  redirect:
    - Redirect order {{ order }} to {{ city }}.
    - I'd like order {{ order }} sent to {{ city }}.
    - Can you ship order {{ order }} to {{ city }} instead?
    - I've moved to {{ city }}, so send order {{ order }} there.
    - Change the city on order {{ order }} to {{ city }}.
    - Order {{ order }} should go to {{ city }}.
    - I want order {{ order }} delivered in {{ city }}.
    - "Order {{ order }}: the new destination is {{ city }}."
    - Use {{ city }} as the address for order {{ order }}.
    - Forward order {{ order }} to {{ city }} for me.

validation:
  cities: [Rome, Houston, Zurich, Kyoto, Cardiff, Portland, Helsinki, Brisbane]
  status:
    - How is order {{ order }} coming along?
    - Give me the latest on order {{ order }}.
    - Do you know what's going on with order {{ order }}?
  refund:
    - Put a refund of {{ amount }} through for order {{ order }}.
    - On order {{ order }} I should get {{ amount }} back.
    - Would you repay {{ amount }} from order {{ order }}?
  cancel:
    - Go ahead and cancel order {{ order }} now.
    - Order {{ order }} is no longer needed.
    - Would you get rid of order {{ order }}?
  redirect:
    - Have order {{ order }} shipped to {{ city }}.
    - I'll be in {{ city }}, so that's where order {{ order }} must arrive.
    - Would you switch order {{ order }} over to {{ city }}?

test:
  cities: [Milan, Chicago, Hamburg, Tokyo, Belfast, Phoenix, Stockholm, Melbourne, Lagos, Montreal,
    Budapest, Santiago]
  status:
    - Could you see what stage order {{ order }} is at?
    - I'm wondering about the progress of order {{ order }}.
    - Let me know the current status for order {{ order }}.
    - What became of order {{ order }}?
  refund:
    - Could you issue {{ amount }} as a refund on order {{ order }}?
    - I paid {{ amount }} too much on order {{ order }} and want it back.
    - About order {{ order }}, I'm asking for {{ amount }} of my money back.
    - Let me have a {{ amount }} refund against order {{ order }}.
  cancel:
    - Could you have order {{ order }} cancelled for me?
    - I've decided against order {{ order }}, so cancel it.
    - About order {{ order }}, I'm asking you to call it off.
    - Let's scrap order {{ order }} altogether.
  redirect:
    - Could you reroute order {{ order }} to {{ city }}?
    - I live in {{ city }} now and need order {{ order }} to come here.
    - About order {{ order }}, I'm asking you to deliver it to {{ city }}.
    - Let's make {{ city }} the destination of order {{ order }}.
