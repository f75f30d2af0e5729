/**
 * The service's fixed sentences, which it records in English. `{}` is a value, in the same order in both.
 * test/panel/recorded.test.ts reads them out of the service's source, and fails when this table differs.
 */
export const SENTENCES: Record<string, string> = {
  // Decisions
  'An explicit request that can only mean new work.': '明确的请求，且只可能是新工作。',
  'Not admitted{}: {}.': '未准入{}：{}。',
  ' in the mode off': '（接单模式为“关闭”）',
  'No rule is enabled for {}.': '没有启用任何规则，而这来自：{}。',
  'It is so old that its text is no longer kept.': '原文已过保留期限。',
  'A stop command.': '停止命令。',
  'A stop command came before it was decided.': '尚未作出决定，就收到了停止命令。',
  'This stop was written before the work was asked for.': '这条停止消息写于该工作被请求之前。',
  'Another message of the request was recalled before any work was done.': '工作开始前，同一请求的另一条消息已被撤回。',
  'The message was recalled before work on it began.': '工作开始前，消息已被撤回。',

  // The Gate's rows
  "a bot or CI on the agent's own pull request": '智能体自己的拉取请求上的机器人或 CI',
  'a listed bot': '列表中的机器人',
  'a bot that is not listed, or that does not address the agent': '不在列表中、或未提及智能体的机器人',
  "a listed person who addresses the agent or writes on a Ticket's own Thread":
    '允许列表中的人提及智能体，或在工单自己的线程上发言',
  'a listed person who does not address the agent (cell listedUnaddressed)': '允许列表中的人，未提及智能体',
  'an unlisted person who addresses the agent (cell unlistedAddressed)': '列表外的人提及了智能体',
  'an unlisted person who does not address the agent (cell unlistedUnaddressed)': '列表外的人，未提及智能体',
  "an unlisted person on a Ticket's own Thread": '列表外的人在工单自己的线程上发言',
  'an instruction in the configuration': '配置中写明的指令',
  'an event with no sender (cell automatic)': '没有发送者的事件',

  // Replay
  'An explicit request that can only mean new work: {}.': '明确的请求，且只可能是新工作：{}。',
  'Its sender may not stop: {}.': '发送者无权停止：{}。',
  'The rules that matched are not enabled in the draft.': '命中的规则在草稿中未启用。',
  'It would have reached the Ticket that the draft accepts earlier on this Thread.':
    '它本会送达草稿在此线程上更早接下的工单。',
  'It needs the model, which was not asked.': '需要模型判断，但未询问模型。',

  // Mandates and hand-backs
  'An operator stopped it.': '操作员停止了它。',
  'An operator dropped the Subscription.': '操作员丢弃了订阅。',
  'It was written after the Ticket was asked to stop.': '它写于工单被要求停止之后。',
  'Its Mandate was revoked: {}.': '其授权已撤销：{}。',
  'The Mandate would not be granted today: {}.': '按当前策略不会再给出此授权：{}。',
  'The rule "{}" changed, and now reads: {}': '规则“{}”已修改，现为：{}',
  'the rule "{}" is no longer enabled': '规则“{}”已不再启用',
  'the accept mode is now {}': '接单模式现为 {}',
  'its sender may no longer ask for this work': '发送者已无权发起这项工作',
  'its Source no longer listens there': '其来源已不再监听该处',

  // Attentions, and why an Assignment ended
  'The agent failed {} times in a row: {}': '智能体连续失败 {} 次：{}',
  'The pull request could not be opened: {}': '无法创建拉取请求：{}',
  'The repository could not be checked out. {}': '无法检出仓库。{}',
  "This Ticket's token budget (limits.tokensPerTicket) is used up.":
    '此工单的 Token 预算（limits.tokensPerTicket）已用完。',
  "Today's token budget (limits.tokensPerDay) is used up.": '今日的 Token 预算（limits.tokensPerDay）已用完。',
  'The service was restarted.': '服务已重启。',
  'The service was stopped.': '服务已停止。',
  'The node {} left.': '节点 {} 已离开。',
  'its turn ended': '本轮已结束',
  'nothing was left to do': '已无事可做',
  paused: '已暂停',
  retried: '已重试',
  stopped: '已停止',

  // Why a Source filtered an event
  '{}, no Ticket followed the conversation, and {}': '{}，没有工单关注该对话，且{}',
  'It does not address the agent': '未提及智能体',
  'It has {} only in a quotation, code, a link, hidden text or a longer name':
    '{} 只出现在引用、代码、链接、隐藏文字或更长的名字中',
  '`receive` lacks `{}`': ' `receive` 不含 `{}`',
  'it is no new message': '它不是新消息',
  'It was edited before it was read, and GitHub does not give what its author wrote':
    '它在被读取前已被编辑，而 GitHub 不提供作者的原文',
  "{} is not among this Source's `repositories`": '{} 不在此来源的 `repositories` 中',
  'It does not mention the agent, and the chat {} is set to `mentions`': '未提及智能体，而群 {} 设为 `mentions`',
  'The chat {} is not in `chats`': '群 {} 不在 `chats` 中',
  '`directMessages` is off': '`directMessages` 已关闭',
  'It was recalled': '消息已被撤回',
  'It was written before the first start': '它写于首次启动之前',
  'Skipped, as the work of {} was still going on': '已跳过：{} 的工作仍在进行',

  // A first run
  'Put {}=… in {}; it is read without a restart': '把 {}=… 写入 {}，无需重启即可生效',
  'Run `dsh-superagent init`': '运行 `dsh-superagent init`',
  'Start inside a git repository, or give a Source one in {}': '在 git 仓库中启动，或在 {} 中为某个来源指定仓库',
  'Name people under policy.sources.SOURCE.allowed in {}': '在 {} 的 policy.sources.SOURCE.allowed 下列出人员',

  // The settings of the built-in Source kinds
  'Adding this label addresses the agent': '添加此标签即视为提及智能体',
  "Default: the account's own mention": '默认为该账号自己的 @ 名称',
  'Everything new in these scopes, not only what addresses the agent':
    '接收这些范围内的所有新内容，而不只是提及智能体的',
  'Groups that `chats` does not name': '`chats` 中未列出的群',
  "For this long after a mention, the sender's next messages in that chat address the agent too":
    '提及之后的这段时间内，发送者在该群的后续消息也视为提及智能体',
  'Five fields, such as `0 9 * * mon-fri`, or six with seconds first':
    '五个字段，如 `0 9 * * mon-fri`；或以秒开头的六个字段',
  'Such as Asia/Shanghai': '如 Asia/Shanghai',
}

const PATTERNS = Object.entries(SENTENCES).map(([english, chinese]) => {
  const parts = english.split('{}').map((part) => part.replace(/\W/g, '\\$&'))
  return { pattern: new RegExp(`^${parts.join('(.*?)')}$`, 's'), chinese }
})

/** Any other text is answered as it is. A value may be a fixed sentence too, unless it is one word: that is a name. */
export function inChinese(text: string): string {
  for (const { pattern, chinese } of PATTERNS) {
    const values = pattern
      .exec(text)
      ?.slice(1)
      .map((value) => (value.includes(' ') ? inChinese(value) : value))
    if (values) return chinese.replaceAll('{}', () => values.shift() ?? '')
  }
  return text
}
