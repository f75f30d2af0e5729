/** The Policy under which the fixtures' open work was accepted, and is carried on. */
export const POLICY = {
  mode: 'observe',
  rules: [{ id: 'typos', instruction: 'Fix typos that people point out' }],
  sources: { local: { allowed: ['operator'] } },
}
