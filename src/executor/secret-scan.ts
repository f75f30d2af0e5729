/** Only shapes that are a credential whenever they occur. Each is bounded, so a scan takes linear time. */
const SHAPES: Record<string, RegExp> = {
  'an access token of a code host': /\b(?:gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{60,255}|glpat-[\w-]{20,64})/g,
  'an AWS access key': /\b(?:AKIA|ASIA)(?![A-Z0-9]{9}EXAMPLE)[A-Z0-9]{16}\b/g,
  'a Google API key': /\bAIza[\w-]{35}/g,
  'an npm token': /\bnpm_[A-Za-z0-9]{36}\b/g,
  'a PyPI token': /\bpypi-AgEI[\w-]{50,255}/g,
  'a Slack token': /\bxox[abprs]-\d{8,14}-[\w-]{10,200}/g,
  'a Stripe key': /\b[sr]k_live_[A-Za-z0-9]{24,200}/g,
  "a model provider's key": /\bsk-(?:(?:ant|proj)-[\w-]{40,255}|[A-Za-z0-9]{32,64}\b)/g,
  'a private key': /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\r?\n|\\n))[A-Za-z0-9+/]{40,100}/g,
}

/** What a scan of a stream must carry over from one piece to the next, besides the longest known secret. */
export const LONGEST_SHAPE = 300

export interface FoundSecret {
  value: string
  what: string
}

export function* findSecrets(text: string, known: string[]): Generator<FoundSecret> {
  for (const value of known) if (text.includes(value)) yield { value, what: 'a secret of this service' }
  for (const [what, shape] of Object.entries(SHAPES)) for (const [value] of text.matchAll(shape)) yield { value, what }
}

export function maskTokens(text: string): string {
  const keys = /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[A-Za-z0-9+/=\s\\]+/g
  return Object.values(SHAPES).reduce(
    (masked, shape) => masked.replaceAll(shape, '[secret]'),
    text.replaceAll(keys, '$1[secret]'),
  )
}
