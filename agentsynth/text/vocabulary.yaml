# Words that a reply may use although its conversation has not.

# These state no fact of their own. Hedges, causes, promises and deeds do not belong here.
neutral: >-
  a an the this that these those it its itself they them their there here i me my we us our you your
  yours he she him her his one ones both all any each every other others another same such own some
  am is are was were be been being do does did done doing have has had having will would shall should
  can could may let get gets got go goes going gone went come comes came make made take takes took
  taken give gave given put see saw seen say says said tell told ask know knew need want wish like
  and or but so as than then if once when while what which who whom whose where how why whether
  because since though although however instead therefore otherwise rather
  of to in on at by for from with without about into onto over under up out off through back
  before after during until within between across per via against according regarding around along
  no not nothing none never yes ok okay sure certainly absolutely course alright right correct fine
  now just also too only still yet already again currently current exactly exact simply very much
  more most less further else anything something everything anyone really quite well indeed
  first second last next previous previously earlier new latest following below above original
  originally present moment minute time way thing part bit total number amount name detail details
  information info summary result status note reason value item list line text word content subject
  title id date day type example quick quickly short brief straight away ahead directly soon
  hi hello hey greetings dear morning afternoon evening thanks thank please kindly welcome pleasure
  sorry apologies apologize apologise apology unfortunately afraid regret inconvenience trouble
  patience patient understand understood appreciate hope glad happy great good perfect nice
  wonderful lovely excellent news enjoy luck cheers bye problem worries worry hesitate feel free
  help helpful assist assistance question questions request requested answer reply respond
  confirm confirmed confirmation proceed continue provide share specify mean meant mind prefer
  choose ready able use used using look looks check checked find found locate verify verified
  identify show shows shown read hear try tried attempt work works worked handle handled care sorted
  set complete completed finish finished success successful successfully process processed
  change changed changes unchanged update updated keep kept leave left stay stays remain remains
  contain contains include includes hold holds match matches apply applied start begin end
  named called titled listed based given reach etc pm yourself myself longer past recent recently
  someone chat conversation wait waiting different specific specifically relevant necessary required
  require needed wanted asked okay stand stands run ran regards stating state happen happens
  command execute account available mention mentioned least far down excluding simple must
  monday tuesday wednesday thursday friday saturday sunday today
  的 地 得 了 着 过 啦 吧 吗 呢 啊 呀 哦 哈 嘛 喽 是 有 在 为 给 把 将 被 向 对 从 到 至 于 与 和 及 或 跟 同 按 以 由 用
  我 您 你 它 他 她 们 这 那 该 此 其 之 所 哪 谁 几 每 各 个 条 项 件 次 份 张 笔 场 封 位 些 下 上 中 里 内 前 后
  已 就 都 也 还 再 又 才 只 仅 很 最 更 均 共 并 且 而 但 则 即 便 会 要 想 能 可 不 没 未 无 别 请 好 行 成 完 妥
  来 去 出 开 做 办 弄 说 问 看 查 找 帮 让 叫 如 若 等 先 现 正 仍 原 新 本 号 名 时 日 月 年 点 分 半 天 元 块 一 两 多 少
  已经 现在 目前 当前 刚才 刚刚 之前 此前 之后 然后 随后 接下来 马上 立即 立刻 暂时 当天 当时 仍然 依然 还是 依旧 照旧
  因为 所以 因此 由于 但是 不过 而且 并且 以及 或者 如果 的话 只要 除了 关于 根据 按照 通过 为了 其中 其他 其它 其余 别的
  任何 所有 全部 一共 总共 总计 合计 分别 一下 一样 一致 相同 同样 具体 准确 完整 详细 直接 实在 非常 十分 确实 正是
  什么 怎么 如何 多少 是否 哪个 这样 这边 那边 这里 上面 下面 以上 以下 如下 上述 原来 原本 原先 原有 原样 最新 最近 最后
  您好 你好 好的 好嘞 收到 明白 了解 理解 知道 没问题 当然 谢谢 感谢 多谢 客气 抱歉 对不起 不好意思 遗憾 可惜 见谅 谅解 麻烦
  打扰 不便 带来 久等 稍等 稍候 耐心 放心 担心 着急 辛苦 欢迎 高兴 乐意 愉快 顺利 祝 希望 随时 方便 需要 需求 帮忙 帮助 协助 效劳
  请问 问题 疑问 告诉 告知 提供 回复 答复 一声 确认 核对 核实 确定 同意 可以 能否 能够 继续 无误 正确 意思 要求 请求 想要
  查询 查看 查找 查到 检查 找到 看到 发现 显示 得到 结果 答案 情况 状态 信息 详情 内容 原因 名称 名字 编号 号码 金额 数量 日期 时间
  标题 主题 完成 完毕 成功 搞定 办理 处理 操作 进行 执行 使用 保持 保留 不变 更新 改动 变动 变化 开始 结束 包含 包括 对应 相关 符合
  即可 就行 例如 比如 尝试 试 事 事情 事项 方式 指定 以便 作为
  上午 中午 下午 晚上 今天 周一 周二 周三 周四 周五 周六 周日 星期 小时 分钟 准备 打算 留意 注意 提醒 参考 建议 尚未 完全 存在 总额
  哪里 哪些 哪天 具体 需 还有 另外 此外 这次 本次 原定 现为 情形 提到 说明 描述 补充 给出 收到 获取 读取 联系
  命令 账户 账号 愿意 记录 数据 统计 范围 产生

# One word of a line allows the others.
alike:
  - error fail failed failure unable cannot stop access impossible possible refuse reject decline block deny
    allow allowed permit permission system retry retrying sorry unfortunately
    错误 出错 报错 失败 无法 没法 办法 拒绝 拦截 允许 禁止 禁用 不得 权限 系统 提示 重试 支持 限制 影响 功能 提交 遇到 抱歉 遗憾
  - timeout deadline unavailable 503 504 429 timed temporary retry retried hit 超时 临时 重试
  - tool function ability capability means beyond outside 工具 功能
  - suspend pause hold temporarily temporary unavailable progress ongoing underway later today rule
    暂停 功能 影响 临时 期间 稍后 今天 今日 规定
  - refund reimburse money 申请 退款 退回 退还 退 款项 钱
  - return 退货 退回
  - exchange swap replace 换货 更换 换
  - cancel cancellation 取消 撤 撤销 撤掉
  - delete deletion remove 删 删除 移除 去掉 掉
  - create add new save write wrote written 创建 新建 建 新增 添加 加 加入 写 写入 保存
  - send sent forward pass mail email message 发 发送 转发 邮件 信 回信 收件人 正文
  - recipient address email 地址 邮箱 邮件
  - schedule book arrange meeting event calendar slot 安排 约 订 预订 排 会议 参会 参加 日程 日历
  - move reschedule 挪 移 调 改期
  - change edit modify update adjust set patch 改 修改 更改 调整 调 设 设置 设为 编辑
  - restore recover bring brought 恢复 找回 取回 还原
  - revert undo undid undone restore 回滚 撤销 还原
  - fix repair correct bug fault culprit cause responsible broken 修 修复 修正 导致
  - comment note post add 评论 留言 备注
  - close open 关 关闭 打开
  - assign assignee 指派 分配 负责人
  - commit 提交
  - file 文件
  - test 测试
  - function 函数
  - code 代码
  - order 订单 单
  - issue ticket 工单
  - deliver delivery arrive arrival due expect 送达 到货 预计
  - ship shipped 发货
  - pay paid payment method 支付 付款 原路
  - average mean avg 平均
  - minute min hour 分钟 小时
  - clash conflict overlap 冲突
  - duplicate exist existing 重复 同名 已有
  - $ dollar usd buck 美元
  - € euro eur 欧元
  - £ pound gbp 英镑
  - ¥ yuan cny 人民币
