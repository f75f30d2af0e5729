export type Language = 'en' | 'zh'

/** The host's own messages to people: plain words, none of the domain's terms. */
const NOTICES = {
  stopped: { en: 'Stopped. I will do nothing more on this.', zh: '已停止，我不会再处理这件事。' },
  merged: { en: 'The pull request was merged:', zh: '拉取请求已合并：' },
  closed: { en: 'The pull request was closed without being merged:', zh: '拉取请求已关闭，未合并：' },
  publish: {
    en: 'My changes are ready to push, but I have read text here from someone who may not give me instructions. A maintainer can look it over and reply here to let me push.',
    zh: '改动已经可以推送，但我在这里读到了无权向我下达指令的人写的内容。请维护者查看后在这里回复，我再推送。',
  },
  turns: {
    en: 'I have gone many rounds on this with no word from a maintainer, so I am pausing. A maintainer can reply here to let me go on.',
    zh: '这件事我已经连续处理了很多轮，一直没有维护者回应，所以先暂停。维护者在这里回复后我会继续。',
  },
  budget: {
    en: 'I have reached my spending limit and paused. A maintainer can reply here to let me go on.',
    zh: '我已达到用量上限，先暂停了。维护者在这里回复后我会继续。',
  },
  undelivered: {
    en: 'I cannot go on because of a problem on my side; whoever runs me can see the cause. Reply here once it is fixed and I will try again.',
    zh: '我这边出了问题，暂时无法继续，运维人员可以看到原因。修复后在这里回复，我会重试。',
  },
  'needs-operator': {
    en: 'I have paused this work; whoever runs me can see why, and let me go on.',
    zh: '这项工作已暂停，运维人员可以看到原因，并让我继续。',
  },
  'waiting-for-worker': {
    en: 'I have your request. I am busy with other work, and will start as soon as some of it is done.',
    zh: '已收到你的请求。我正在处理其他任务，一有空就开始。',
  },
  'waiting-for-model': {
    en: 'I have your request, but cannot use my language model right now. I will start as soon as I can; there is no need to ask again.',
    zh: '已收到你的请求，但目前无法使用语言模型。恢复后我会立即开始，不必再问一次。',
  },
  'waiting-for-disk': {
    en: 'I have your request, but my machine is short of disk space. I will start once there is room; there is no need to ask again.',
    zh: '已收到你的请求，但我所在的机器磁盘空间不足。有空间后我会开始，不必再问一次。',
  },
  'waiting-for-fix': {
    en: 'I have your request, but cannot start because of a problem on my side; whoever runs me can see the cause. There is no need to ask again.',
    zh: '已收到你的请求，但我这边出了问题，暂时无法开始，运维人员可以看到原因。不必再问一次。',
  },
  unavailable: {
    en: 'I could not take this up, because I got no usable answer from my language model. Please ask again later.',
    zh: '语言模型没有给出可用的回答，我没能处理这条消息。请稍后再问一次。',
  },
} satisfies Record<string, Record<Language, string>>

export type Notice = keyof typeof NOTICES

export function notice(name: Notice, language: Language): string {
  return NOTICES[name][language]
}

export function languageOf(text: string): Language {
  return /\p{Script=Han}/u.test(text) ? 'zh' : 'en'
}
