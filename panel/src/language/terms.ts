import type { Decision } from '../../../src/domain/decision.ts'
import type { GateRow, Strength } from '../../../src/domain/gate.ts'
import type { Subscription } from '../../../src/domain/subscription.ts'
import type { Assignment, Need, Outcome, ReportStatus, Stage } from '../../../src/domain/ticket.ts'
import type { Disposition } from '../../../src/domain/trigger.ts'
import { names, words } from './words.ts'

export const common = words({
  overview: ['Overview', '总览'],
  tickets: ['Tickets', '工单'],
  threads: ['Threads', '线程'],
  decisions: ['Decisions', '决定'],
  sources: ['Sources', '来源'],
  settings: ['Settings', '设置'],
  search: ['Search', '搜索'],
  ask: ['Ask for work', '发起工作'],
  source: ['Source', '来源'],
  policy: ['Policy', '策略'],
  policyVersion: ['Policy version', '策略版本'],
  subscriptions: ['Subscriptions', '订阅'],
  all: ['All', '全部'],
  none: ['None', '无'],
  cancel: ['Cancel', '取消'],
  close: ['Close', '关闭'],
  send: ['Send', '发送'],
  save: ['Save', '保存'],
  earlier: ['Show earlier', '显示更早的内容'],
  views: ['Views', '视图'],
  pause: ['Pause', '暂停'],
  resume: ['Resume', '恢复'],
  operator: ['Operator', '操作员'],
  agent: ['Agent', '智能体'],
  automatic: ['Automatic', '自动事件'],
  original: ['Open the original', '打开原文'],
})

export const stages = names<Stage>({
  'needs-person': ['Needs a person', '待人工处理'],
  queued: ['Queued', '排队中'],
  working: ['Working', '执行中'],
  waiting: ['Waiting', '等待中'],
})

export const outcomes = names<Outcome>({
  completed: ['Completed', '已完成'],
  merged: ['Merged', '已合并'],
  closed: ['Closed', '已关闭'],
  dropped: ['Dropped', '无需处理'],
  stopped: ['Stopped', '已停止'],
})

export const needs = names<Need>({
  question: ['Question', '待回答'],
  publish: ['Publishing held', '待批准发布'],
  turns: ['Too many turns', '轮次过多'],
  budget: ['Over budget', '超出预算'],
  undelivered: ['Undelivered', '未送达'],
  unanswered: ['Unanswered', '未答复'],
  review: ['Ready for review', '待评审'],
  blocked: ['Blocked', '受阻'],
  failed: ['Failed', '失败'],
})

export const reports = names<ReportStatus>({
  progress: ['Progress', '进展'],
  waiting: ['Waiting', '等待'],
  ready: ['Ready', '就绪'],
  blocked: ['Blocked', '受阻'],
  failed: ['Failed', '失败'],
  dropped: ['Dropped', '无需处理'],
})

export const assignmentStates = names<Assignment['state']>({
  pending: ['Pending', '待启动'],
  running: ['Running', '执行中'],
  ended: ['Ended', '已结束'],
})

export const decisionKinds = names<Decision['kind'] | 'would-accept'>({
  accept: ['Accept', '接单'],
  'would-accept': ['Would accept', '本会接单'],
  ignore: ['Ignore', '忽略'],
  stop: ['Stop', '停止'],
  unavailable: ['Unavailable', '未完成'],
})

export const strengths = names<Strength | 'none'>({
  explicit: ['Explicit', '明确'],
  inferred: ['Inferred', '推断'],
  none: ['Not admitted', '未准入'],
})

export const dispositions = names<Disposition['state']>({
  filtered: ['Filtered', '已过滤'],
  queued: ['Queued for Eval', '等待评估'],
  evaluated: ['Evaluated', '已评估'],
  'fanned-out': ['Fanned out', '已扇出'],
})

export const roles = names<Subscription['role']>({
  origin: ['Started here', '起始线程'],
  bound: ['Its pull request or question', '其拉取请求或提问'],
  attached: ['Attached', '已附加'],
  context: ['For context', '仅作上下文'],
})

export const gateRows = names<GateRow>({
  'own-pull-request': ["A bot or CI on the agent's own pull request", '智能体自己的拉取请求上的机器人或 CI'],
  'listed-bot': ['A listed bot', '列表中的机器人'],
  'other-bot': ['A bot that is not listed, or did not address the agent', '不在列表中、或未提及智能体的机器人'],
  'listed-person': ['A listed person spoke to the agent', '允许列表中的人向智能体提出请求'],
  'listed-unaddressed': ['A listed person, not addressing the agent', '允许列表中的人，未提及智能体'],
  'unlisted-explicit': ['An unlisted person, where anyone may ask', '列表外的人，此处任何人都可发起工作'],
  'unlisted-follow-up': ["An unlisted person on a Ticket's own Thread", '列表外的人在工单自己的线程上发言'],
  'unlisted-addressed': ['An unlisted person addressed the agent', '列表外的人提及了智能体'],
  'unlisted-unaddressed': ['An unlisted person, not addressing the agent', '列表外的人，未提及智能体'],
  instruction: ['An instruction in the configuration', '配置中写明的指令'],
  automatic: ['An event with no sender', '没有发送者的事件'],
})
