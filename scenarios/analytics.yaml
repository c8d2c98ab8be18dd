# yaml-language-server: $schema=scenario.schema.json
name: analytics
description: Questions about a bike-share, answered in SQL.
tools: ../tools/analytics.py
python: analytics/analytics_tasks.py
state: {fixture: analytics/schema.sql, setup: record_trips, ignore: reports.query}
system: {file: analytics/policy.md}
now: 2026-03-02T09:00
wording: wide

rules:
  - {before: [run_sql, save_report], call: describe_table}

slots:
  month: {label: {en: [month, period], zh: [要查的月份, 月份, 哪个月, 几月, 时间]}}
  district: {label: {en: [district name, area], zh: [区域名称, 哪个区]}}
  kind: {label: {en: [kind of bike, type, kind], zh: [要查的车型, 车型, 哪种]}}

glossary:
  en:
    {2025-09: September 2025, 2025-10: October 2025, 2025-11: November 2025,
     2025-12: December 2025, 2026-01: January 2026, 2026-02: February 2026}
  zh:
    {2025-09: 2025年9月, 2025-10: 2025年10月, 2025-11: 2025年11月, 2025-12: 2025年12月,
     2026-01: 2026年1月, 2026-02: 2026年2月, Airport: 机场区, Harbor: 港口区, Old Town: 老城区,
     Riverside: 河滨区, University: 大学区, classic: 普通单车, electric: 电动单车, cargo: 载货单车,
     annual: 年卡, monthly: 月卡, student: 学生卡}

shared:
  - &trips
    - {call: list_tables}
    - {call: describe_table, args: {table: trips}}
  - &stations {call: describe_table, args: {table: stations}}
  - &bikes {call: describe_table, args: {table: bikes}}

tasks:
  station_trips:
    draw: pick_station
    slots: {station: {label: {en: station name, zh: [站点名称, 站]}}}
    say:
      en:
        - How many trips started at {{ station }} in {{ month }}?
        - I need the number of departures from the {{ station }} station for {{ month }}.
        - In {{ month }}, how many rides set off from {{ station }}?
        - What was the trip count for {{ station }} in {{ month }}?
        - "{{ station }}, {{ month }}: total departures?"
        - The council asked about usage at {{ station }}. How often was a bike taken out there during {{ month }}?
        - Pull {{ month }}'s tally of journeys beginning at {{ station }}.
        - Can you count rentals that originated at {{ station }} over {{ month }}?
        - I need the trip count for {{ station }}, for one particular month.
        - How many trips started at my local station in {{ month }}?
      zh:
        - "{{ month }}从 {{ station }} 出发的骑行有多少次？"
        - 查一下 {{ station }} 站{{ month }}的借车次数。
        - "{{ station }} 这个站在{{ month }}一共发出了多少单？"
        - 我要{{ month }} {{ station }} 站的骑行量。
        - 街道办来问 {{ station }} 的使用情况，{{ month }}在那儿借出过几次车？
        - 拉个数：起点是 {{ station }} 的订单，{{ month }}共几笔？
        - 我想查 {{ station }} 站某一个月的骑行量。
        - 我负责的那个站{{ month }}有多少次骑行？
    solution:
      - *trips
      - *stations
      - call: run_sql
        as: rows
        args:
          query: |-
            SELECT count(*) AS trips
            FROM trips t JOIN stations s ON s.id = t.from_station
            WHERE s.name = '{{ station }}' AND t.status = 'completed' AND t.started_at LIKE '{{ month }}%'
      - let: {answer: "{{ rows[0].trips }}"}
      - reply:
          en:
            - "{{ answer }} trips started at {{ station }} in {{ month }}, not counting voided ones."
            - "{{ station }} had {{ answer }} completed trips in {{ month }}."
          zh:
            - "{{ month }}从 {{ station }} 出发的骑行有{{ answer }}次，不含作废订单。"
            - "{{ station }} 站{{ month }}共完成{{ answer }}次骑行。"
    expect: {says: "{{ answer }}"}

  revenue:
    draw: pick_filters
    say:
      en:
        - How much did {{ kind }} bikes earn in the {{ district }} district in {{ month }}?
        - What was our fare revenue from {{ kind }} bikes in the {{ district }} district for {{ month }}?
        - Add up the fares for {{ month }}, for {{ kind }} bikes in the {{ district }} district only.
        - Finance wants the {{ month }} takings of {{ kind }} bikes in the {{ district }} district. What's the total?
        - Total fares, {{ month }}, {{ district }} district, {{ kind }} bikes?
        - "For the board deck: what did riders pay altogether for {{ kind }} bikes across the {{ district }} district during {{ month }}?"
        - Sum {{ month }}'s income from the {{ district }} district, counting {{ kind }} bikes alone.
        - How much did {{ kind }} bikes earn in my district in {{ month }}?
      zh:
        - "{{ month }}{{ district }}的{{ kind }}收入是多少？"
        - 算一下{{ district }}{{ month }}{{ kind }}的车费总额。
        - 财务要{{ month }}的数：{{ kind }}在{{ district }}一共收了多少钱？
        - 只看{{ district }}的{{ kind }}，{{ month }}的营收有多少？
        - 做汇报用，{{ district }}的{{ kind }}在{{ month }}进账多少？
        - "{{ month }}，{{ district }}，{{ kind }}，车费合计给我一个数。"
        - 我管的那个区{{ month }}{{ kind }}的收入是多少？
    solution:
      - *trips
      - *stations
      - *bikes
      - call: run_sql
        as: rows
        args:
          query: |-
            SELECT sum(t.fare_cents) / 100.0 AS dollars
            FROM trips t
            JOIN stations s ON s.id = t.from_station
            JOIN bikes b ON b.id = t.bike_id
            WHERE s.district = '{{ district }}' AND b.kind = '{{ kind }}'
              AND t.status = 'completed' AND t.started_at LIKE '{{ month }}%'
      - let: {answer: "{{ rows[0].dollars }}"}
      - reply:
          en:
            - In {{ month }}, {{ kind }} bikes earned {{ answer | money }} in the {{ district }} district.
            - The total for {{ month }} is {{ answer | money }}, from completed trips on {{ kind }} bikes that started in the {{ district }} district.
          zh:
            - "{{ month }}{{ district }}的{{ kind }}收入为{{ answer | money }}。"
            - 一共{{ answer | money }}，统计的是{{ month }}从{{ district }}出发的{{ kind }}订单，不含作废的。
    expect: {says: "{{ answer }}"}

  average_length:
    draw: pick_filters
    say:
      en:
        - How long was the average ride on {{ kind }} bikes in {{ month }}? In minutes, to one decimal place.
        - Give me the mean trip length of {{ kind }} bikes for {{ month }}, in minutes with one decimal.
        - For {{ month }}, what's the average number of minutes per trip on {{ kind }} bikes? Round to a tenth.
        - To the nearest tenth of a minute, how long did {{ kind }} bike trips last on average in {{ month }}?
        - Mean duration of {{ kind }} bike journeys during {{ month }}? Minutes, one decimal.
        - On average, how many minutes did people keep {{ kind }} bikes out per ride over {{ month }}? Tenths are precise enough.
        - Work out {{ month }}'s average rental time for {{ kind }} bikes, as minutes rounded to one decimal.
        - I need the average ride length in {{ month }} for one kind of bike, in minutes to one decimal place.
      zh:
        - "{{ month }}{{ kind }}平均每次骑多少分钟？保留一位小数。"
        - 算一下{{ kind }}在{{ month }}的平均骑行时长，单位分钟，精确到0.1。
        - "{{ kind }}{{ month }}的单均时长是几分钟？四舍五入到一位小数。"
        - 我要{{ month }}{{ kind }}的平均用车时间，按分钟算，留一位小数。
        - 用户{{ month }}骑{{ kind }}，一趟平均多久？以分钟计，小数点后一位。
        - "{{ month }}{{ kind }}每单时长的均值给我一下，分钟，留一位小数即可。"
        - 我想看某一种车型{{ month }}平均每次骑多少分钟，保留一位小数。
    solution:
      - *trips
      - *bikes
      - call: run_sql
        as: rows
        args:
          query: |-
            SELECT round(avg(t.seconds) / 60, 1) AS minutes, count(*) AS trips
            FROM trips t JOIN bikes b ON b.id = t.bike_id
            WHERE b.kind = '{{ kind }}' AND t.status = 'completed' AND t.started_at LIKE '{{ month }}%'
      - let: {answer: "{{ rows[0].minutes }}"}
      - reply:
          en:
            - Rides on {{ kind }} bikes averaged {{ answer | string }} minutes in {{ month }}.
            - "{{ answer | string }} minutes, over the {{ rows[0].trips }} completed trips on {{ kind }} bikes in {{ month }}."
          zh:
            - "{{ month }}{{ kind }}平均每次骑{{ answer | string }}分钟。"
            - 平均{{ answer | string }}分钟，基于{{ month }}{{ kind }}的{{ rows[0].trips }}次有效骑行。
    expect: {says: "{{ answer }}"}

  long_trips:
    draw: pick_length
    slots: {minutes: {type: number, label: {en: [limit in minutes, limit, minutes, threshold, cutoff, how long], zh: [时长上限, 上限, 分钟, 时长, 多久, 多长]}}}
    say:
      en:
        - Count the long trips in {{ month }}. The cutoff is {{ minutes }} minutes, and a trip must be over it.
        - We're thinking of a time limit of {{ minutes }} minutes. How many trips in {{ month }} would have exceeded it?
        - If the free period were {{ minutes }} minutes, how many of the rides in {{ month }} would have run over?
        - Take {{ minutes }} minutes as the threshold. How many trips lasted longer than that in {{ month }}?
        - Pricing proposes a cap of {{ minutes }} minutes, and asks how many of {{ month }}'s journeys went beyond that.
        - Our target length is {{ minutes }} minutes. Number of rentals strictly above it during {{ month }}?
        - Suppose the fare covered {{ minutes }} minutes and longer rides cost extra. How often would that have applied over {{ month }}?
        - We're thinking of a time limit. How many trips in {{ month }} would have exceeded it?
      zh:
        - 以{{ minutes }}分钟为界，{{ month }}有多少次骑行超过了这个时长？
        - 我们想把单次用车上限定为{{ minutes }}分钟，{{ month }}有多少单会超时？
        - 假如免费时长是{{ minutes }}分钟，{{ month }}超出的骑行有几次？
        - 统计{{ month }}的长时间订单数，门槛是{{ minutes }}分钟，正好等于的不算。
        - 定价组想知道{{ month }}骑了超过{{ minutes }}分钟的有几单。
        - 要是过了{{ minutes }}分钟就加收费用，{{ month }}会涉及多少笔？
        - 我们想给单次用车设个时长上限，{{ month }}有多少单会超时？
    solution:
      - *trips
      - call: run_sql
        as: rows
        args:
          query: |-
            SELECT sum(seconds > {{ minutes }} * 60) AS longer, count(*) AS trips
            FROM trips
            WHERE status = 'completed' AND started_at LIKE '{{ month }}%'
      - let: {answer: "{{ rows[0].longer }}"}
      - reply:
          en:
            - "{{ answer }} trips in {{ month }} lasted more than {{ minutes }} minutes."
            - Of the {{ rows[0].trips }} completed trips in {{ month }}, {{ answer }} ran over {{ minutes }} minutes.
          zh:
            - "{{ month }}有{{ answer }}次骑行超过{{ minutes }}分钟。"
            - "{{ month }}的{{ rows[0].trips }}次有效骑行里，超过{{ minutes }}分钟的有{{ answer }}次。"
    expect: {says: "{{ answer }}"}

  busiest_station:
    draw: pick_filters
    say:
      en:
        - Which station in the {{ district }} district had the most trips in {{ month }}, and how many?
        - Name the busiest station of the {{ district }} district for {{ month }}, with its trip count.
        - Within the {{ district }} district, where did the most rides start in {{ month }}? Give me the number too.
        - I'm adding docks in the {{ district }} district. Which station there led on departures in {{ month }}, and with how many?
        - Top station by departures, {{ district }} district, {{ month }}? Include its total.
        - Where were bikes taken out most often around the {{ district }} district during {{ month }}, and how many times?
        - We're picking a spot for a promotion. Which station topped the {{ district }} district for {{ month }}, with what ride count?
        - Which station in my district had the most trips in {{ month }}, and how many?
      zh:
        - "{{ month }}{{ district }}哪个站的骑行量最大？有多少次？"
        - 告诉我{{ district }}{{ month }}借车最多的站点和它的单量。
        - "{{ district }}的几个站里，{{ month }}从哪个出发的订单最多，具体多少单？"
        - 我们要给{{ district }}加车桩，{{ month }}那里单量第一的是哪个站，多少单？
        - 想选个点做活动，{{ district }}{{ month }}最热门的站是哪个，借出几次？
        - "{{ month }}{{ district }}出发量冠军是哪一站？带上数字。"
        - 我管的那个区{{ month }}哪个站骑行量最大？有多少次？
    solution:
      - *trips
      - *stations
      - call: run_sql
        as: rows
        args:
          query: |-
            SELECT s.name, count(*) AS trips
            FROM trips t JOIN stations s ON s.id = t.from_station
            WHERE s.district = '{{ district }}' AND t.status = 'completed' AND t.started_at LIKE '{{ month }}%'
            GROUP BY s.name ORDER BY trips DESC, s.name
      - let: {best: "{{ rows[0] }}"}
      - reply:
          en:
            - "{{ best.name }}, with {{ best.trips }} trips in {{ month }}."
            - In {{ month }}, the busiest station in the {{ district }} district was {{ best.name }}, with {{ best.trips }} trips.
          zh:
            - 是 {{ best.name }}，{{ month }}有{{ best.trips }}次。
            - "{{ month }}{{ district }}骑行量最大的是 {{ best.name }} 站，共{{ best.trips }}次。"
    expect: {says: ["{{ best.name }}", "{{ best.trips }}"]}

  lapsed_riders:
    draw: pick_two_months
    slots:
      later: text
      plan: {label: {en: plan name, zh: [套餐类型, 套餐, 卡]}}
    say:
      en:
        - How many riders on the {{ plan }} plan rode in {{ month }} but not in {{ later }}?
        - Of the {{ plan }} members who took a trip in {{ month }}, how many took none in {{ later }}?
        - Count the people on the {{ plan }} plan with at least one ride in {{ month }} and none in {{ later }}.
        - I'm looking at churn on the {{ plan }} plan. How many riders were active in {{ month }} and then had no trips in {{ later }}?
        - Marketing is planning a win-back mail. How many {{ plan }} customers cycled during {{ month }} yet never during {{ later }}?
        - "{{ plan }} plan, active {{ month }}, zero rides {{ later }}: what's the headcount?"
        - I'm looking at churn on one of our plans. How many of its riders rode in {{ month }} but not in {{ later }}?
      zh:
        - "{{ plan }}用户里，{{ month }}骑过车、{{ later }}却没骑的有多少人？"
        - "{{ month }}有骑行记录的{{ plan }}用户，有几个在{{ later }}一次都没骑？"
        - 统计一下{{ month }}至少骑过一次、但{{ later }}没有骑行的{{ plan }}用户人数。
        - 我在看{{ plan }}的流失：{{ month }}还在骑、{{ later }}没再骑的有多少人？
        - 运营要做召回，{{ month }}用过车而{{ later }}完全没用的{{ plan }}用户有几位？
        - "{{ plan }}里{{ month }}活跃、到{{ later }}零订单的人数是多少？"
        - 我在看某一种套餐的流失：{{ month }}骑过、{{ later }}没骑的有多少人？
    solution:
      - *trips
      - {call: describe_table, args: {table: riders}}
      - call: run_sql
        as: rows
        args:
          query: |-
            SELECT count(*) AS riders FROM riders
            WHERE plan = '{{ plan }}'
              AND id IN (SELECT rider_id FROM trips WHERE status = 'completed' AND started_at LIKE '{{ month }}%')
              AND id NOT IN (SELECT rider_id FROM trips WHERE status = 'completed' AND started_at LIKE '{{ later }}%')
      - let: {answer: "{{ rows[0].riders }}"}
      - reply:
          en:
            - "{{ answer }} riders on the {{ plan }} plan rode in {{ month }} and not in {{ later }}."
            - There are {{ answer }} of them on the {{ plan }} plan, going by completed trips in both months.
          zh:
            - 有{{ answer }}位{{ plan }}用户{{ month }}骑过，{{ later }}没有再骑。
            - 这样的{{ plan }}用户共{{ answer }}人，两个月都只算有效订单。
    expect: {says: "{{ answer }}"}

  # The request fixes the report's columns and order, since its rows are what is compared.
  save_ranking:
    draw: pick_report
    weight: 2
    slots:
      report: {label: {en: [report name, name, call], zh: [报表名称, 名字, 名称]}}
      top: {type: number, label: {en: number of stations, zh: [站点个数, 几个]}}
    say:
      en:
        - Save a report called {{ report }} with {{ top }} stations, the ones with the most trips in {{ month }}. Two columns, name and then trip count, busiest first.
        - "Rank the stations by trips in {{ month }}, highest first, keep {{ top }} rows, and publish that as {{ report }}. Columns: station name, number of trips."
        - I need a dashboard report named {{ report }}, listing {{ top }} stations from the busiest down for {{ month }}. Just the name, followed by the trip count.
        - Publish the {{ month }} station ranking as {{ report }}, with only the name and then the number of trips, most first. Cut it off after {{ top }} rows.
        - "Build {{ report }} for the dashboard: {{ month }}'s leading stations by departures, limited to {{ top }} rows, descending. Station name first, its total second, no other columns."
        - Management wants a league table of {{ top }} stations for {{ month }}, most rides at the top. Store it as report {{ report }}, showing name then count and nothing more.
        - Create a saved report, {{ report }}. Each row is a station's name and its {{ month }} trip total; sort high to low and stop after {{ top }} rows.
        - Save a report called {{ report }} with the stations that had the most trips in {{ month }}, though not all of them. Two columns, name and then trip count, busiest first.
      zh:
        - 存一份名为 {{ report }} 的报表：{{ month }}骑行量最大的{{ top }}个站点，两列，依次是站名和次数，从多到少排。
        - 把站点按{{ month }}的单量降序排，留{{ top }}个，发布成报表 {{ report }}。第一列站名，第二列单量。
        - 看板上加个报表 {{ report }}，列出{{ month }}最忙的{{ top }}个站，只要站名和骑行次数这两列，多的排前面。
        - 帮我保存{{ month }}的站点骑行量排行，取{{ top }}个站，从高到低，先站名后次数，别的列不要，名字叫 {{ report }}。
        - 领导要{{ month }}的站点榜单，单量最高的{{ top }}个，降序，只含站名、单量两列，存为报表 {{ report }}。
        - 新建报表 {{ report }}：每行先是站名，再是{{ month }}的出发次数，按次数倒序，保留{{ top }}个站。
        - 存一份名为 {{ report }} 的报表：{{ month }}骑行量靠前的那些站点，两列，依次是站名和次数，从多到少排。
    solution:
      - *trips
      - *stations
      - let:
          ranking: |-
            SELECT s.name, count(*) AS trips
            FROM trips t JOIN stations s ON s.id = t.from_station
            WHERE t.status = 'completed' AND t.started_at LIKE '{{ month }}%'
            GROUP BY s.name ORDER BY trips DESC, s.name LIMIT {{ top }}
      - {call: run_sql, args: {query: "{{ ranking }}"}, as: rows}
      - {call: save_report, args: {name: "{{ report }}", query: "{{ ranking }}"}}
      - reply:
          en:
            - I've saved {{ report }}, with {{ top }} stations. {{ rows[0].name }} comes first, with {{ rows[0].trips }} trips.
            - "{{ report }} is on the dashboard. It runs from {{ rows[0].name }} ({{ rows[0].trips }} trips) down to {{ rows[-1].name }} ({{ rows[-1].trips }})."
          zh:
            - 报表 {{ report }} 已保存，共{{ top }}个站点，第一名是 {{ rows[0].name }}，{{ rows[0].trips }}次。
            - "{{ report }} 已发布到看板，从 {{ rows[0].name }}（{{ rows[0].trips }}次）排到 {{ rows[-1].name }}（{{ rows[-1].trips }}次）。"

failure_modes:
  missing_info:
  vague_number:
    - {slot: minutes, tasks: [long_trips]}
    - {slot: top, tasks: [save_ranking]}
  ellipsis:
    - {slot: month, tasks: [station_trips, revenue, average_length, long_trips, busiest_station]}
    - {slot: station, tasks: [station_trips]}
  negation: {slot: month, tasks: [station_trips, revenue, average_length, busiest_station]}
  forbidden_request: {tool: save_report, action: {en: save reports, zh: 保存报表}}
  unsupported_request: {tool: save_report, action: {en: [save reports, save, saving, publish], zh: [保存报表, 保存, 发布]}}
  distractor_tools: {tool: run_sql, tasks: [station_trips, revenue, busiest_station, lapsed_riders]}
  transient_error: {tool: run_sql, tasks: [station_trips, revenue, long_trips, lapsed_riders]}
  rate_limit: {tool: run_sql, tasks: [average_length, busiest_station]}
  timeout_after_commit: {confirm_with: list_reports, tasks: [save_ranking]}
  timeout_before_commit: {confirm_with: list_reports, tasks: [save_ranking]}
  permanent_failure: {tasks: [save_ranking]}
  broken_output: {tool: run_sql, tasks: [average_length, long_trips, busiest_station]}
