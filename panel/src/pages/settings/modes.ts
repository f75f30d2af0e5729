import type { Policy } from '../../../../src/api/types.ts'
import { names } from '../../language/words.ts'

export const modes = names<Policy['mode']>({
  off: ['Off', '关闭'],
  observe: ['Observe', '观察'],
  auto: ['Auto', '自动'],
})

export const modeMeanings = names<Policy['mode']>({
  off: ['Works only when asked.', '只在被明确请求时工作。'],
  observe: ['Records what it would accept by the rules, and starts nothing.', '按规则记录本会接下的工作，但不启动。'],
  auto: ['Takes on work that matches a rule.', '命中规则即主动接单。'],
})
