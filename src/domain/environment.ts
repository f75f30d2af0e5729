/** One variable of the execution environment. Never a secret: the prepare command and the prompt both get it. */
export interface EnvironmentVariable {
  key: string
  value: string
  description: string
}
