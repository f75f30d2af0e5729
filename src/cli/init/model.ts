import { select } from '@clack/prompts'
import { configSchema } from '../../config/schema.ts'
import { checkModel } from '../../setup/check-model.ts'
import { Secrets } from '../../support/secrets.ts'
import { answered, askText, askUntilWorking, askYesNo, passed } from './dialogue.ts'
import type { Draft } from './draft.ts'

const schema = configSchema.shape.model
const DEFAULTS = schema.parse({})

interface Answers {
  baseUrl: string
  apiKeyEnv: string | null
  worker: string
  key?: string
}

export async function askForModel(draft: Draft): Promise<void> {
  const { key: _, ...answers } = await askUntilWorking(
    'Asking the model for a tool call',
    (last?: Answers) => ask(draft, last),
    attempt,
  )
  draft.model = { ...answers, orchestrator: answers.worker }
}

async function ask(draft: Draft, last?: Answers): Promise<Answers> {
  const provider = await answered(
    select({
      message: 'Which model does the work?',
      initialValue: last && last.baseUrl !== DEFAULTS.baseUrl ? 'other' : 'deepseek',
      options: [
        { value: 'deepseek', label: 'DeepSeek', hint: DEFAULTS.worker },
        { value: 'other', label: 'Another OpenAI-compatible endpoint' },
      ],
    }),
  )
  const keyIn = async (apiKeyEnv: string, message: string) => ({
    apiKeyEnv,
    key: await draft.secret(apiKeyEnv, message, { again: last !== undefined }),
  })
  if (provider === 'deepseek') {
    const { baseUrl, worker } = DEFAULTS
    return {
      baseUrl,
      ...(await keyIn('DEEPSEEK_API_KEY', 'API key, from https://platform.deepseek.com/api_keys')),
      worker,
    }
  }
  const baseUrl = await askText('Its address, such as https://example.com/v1', last?.baseUrl, {
    schema: schema.unwrap().shape.baseUrl,
  })
  const worker = await askText("The model's name", last?.worker)
  const key = (await askYesNo('Does it need a key?')) ? await keyIn('MODEL_API_KEY', 'API key') : { apiKeyEnv: null }
  return { baseUrl, ...key, worker }
}

async function attempt({ key, ...settings }: Answers): Promise<string> {
  passed([await checkModel(schema.parse(settings), new Secrets(() => key))])
  return `${settings.worker} answers and calls tools`
}
