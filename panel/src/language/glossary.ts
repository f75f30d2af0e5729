import type { Phrase } from './words.ts'

const entry = (en: string, zh: string, ...meaning: Phrase) => ({ en, zh, meaning })

export const GLOSSARY = [
  entry(
    'Agent',
    '智能体',
    'The automated teammate. It acts under its own account on each Source.',
    '自动化的团队成员，在每个来源上以自己的账号行动。',
  ),
  entry(
    'Source',
    '来源',
    'A stream of events, such as a GitHub account or a Feishu bot.',
    '一条事件流，例如一个 GitHub 账号或一个飞书机器人。',
  ),
  entry('Trigger', '触发', 'One event from a Source. It never changes.', '来源产生的单个事件，不可更改。'),
  entry(
    'Thread',
    '线程',
    'Triggers that belong together, in time order: an issue, a chat topic.',
    '按时间排列、彼此相关的触发，如一个 Issue 或一个话题。',
  ),
  entry(
    'Correlation',
    '关联',
    'Threads that share a Trigger. It adds context and routes nothing.',
    '几个线程共有同一个触发。只补充上下文，不决定去向。',
  ),
  entry('Channel', '渠道', 'Where the agent writes on a Thread.', '智能体在线程上写入的位置。'),
  entry(
    'Disposition',
    '去向',
    'What became of a Trigger: filtered, evaluated or fanned out.',
    '触发的结果：被过滤、被评估或被扇出。',
  ),
  entry(
    'Policy',
    '策略',
    'The rules, the accept mode, and who may ask for work on each Source.',
    '规则、接单模式，以及各来源上谁可以发起工作。',
  ),
  entry(
    'Policy version',
    '策略版本',
    'Names one state of the whole Policy. Every Mandate records it.',
    '整份策略某一状态的标识，每个授权都会记下它。',
  ),
  entry('Eval', '评估', 'Turns a batch of Triggers into a Decision.', '把一批触发变为决定的过程。'),
  entry(
    'Gate',
    '准入',
    'The fixed first step of an Eval: who may start work, at what Strength.',
    '评估中确定性的第一步：谁能发起工作，强度如何。',
  ),
  entry('Assessment', '研判', "The model's judgement in an Eval.", '评估中由模型作出的判断。'),
  entry(
    'Main Session',
    '主 Session',
    'The model conversation that makes an Assessment. It never does the work.',
    '进行研判的模型对话，从不亲自执行工作。',
  ),
  entry(
    'Decision',
    '决定',
    'The result of an Eval: accept, stop, ignore or unavailable.',
    '评估的结果：接单、停止、忽略或未完成。',
  ),
  entry(
    'Strength',
    '强度',
    'Explicit when someone allowed asked; inferred when the agent judged by a rule.',
    '有权的人提出请求为“明确”；智能体依规则判断为“推断”。',
  ),
  entry(
    'Mandate',
    '授权',
    'What an accept grants: why the work may be done, and how far it may go.',
    '接单所授予的内容：工作为何可做，能做到哪一步。',
  ),
  entry('Scope', '范围', 'The work that a Mandate allows.', '授权允许做的工作。'),
  entry('Ticket', '工单', 'One piece of authorized work.', '一份获得授权的工作。'),
  entry(
    'Subscription',
    '订阅',
    'Joins a Ticket to a Thread, so that later messages reach it.',
    '把工单与线程相连，使后续消息能够送达。',
  ),
  entry(
    'Fan-out',
    '扇出',
    'Delivering a Trigger to the Tickets subscribed to its Thread.',
    '把触发送给订阅了其线程的各个工单。',
  ),
  entry(
    'Input',
    '输入',
    "What a Ticket is told: a Trigger, a Policy notice, a note or an operator's text.",
    '工单收到的内容：触发、策略通知、提示或操作员的文字。',
  ),
  entry(
    'Assignment',
    '派工',
    'Binds a Ticket to an Executor: pending, running, then ended.',
    '把工单交给执行器：待启动、执行中、已结束。',
  ),
  entry(
    'Executor',
    '执行器',
    'Does the work, with one Session and one directory for each Ticket.',
    '实际执行工作，每个工单各有一个 Session 和一个目录。',
  ),
  entry(
    'Executor Session',
    '执行器 Session',
    "The worker's conversation for one Ticket, shown as its transcript.",
    '执行某个工单的那段对话，即面板中的执行记录。',
  ),
  entry(
    'Execution environment',
    '执行环境',
    'The variables that the worker and the prepare command are given.',
    '提供给执行器 Session 和 prepare 命令的变量。',
  ),
  entry(
    'Report',
    '报告',
    'How the work stands: progress, waiting, ready, blocked, failed or dropped.',
    '工作的状况：进展、等待、就绪、受阻、失败或无需处理。',
  ),
  entry('Attention', '待人工决定', 'A question on a Ticket that waits for a person.', '工单上等人答复的问题。'),
]
