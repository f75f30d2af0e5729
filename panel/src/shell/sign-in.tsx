import { useState } from 'react'
import { hasStatus } from '../api/client.ts'
import { Button } from '../components/button.tsx'
import { Field } from '../components/field.tsx'
import { Notice } from '../components/notice.tsx'
import { words } from '../language/words.ts'
import mark from '../mark.svg'
import { LanguageButton, ThemeButton } from './preference-buttons.tsx'

const t = words({
  signIn: ['Sign in', '登录'],
  title: ['Sign in to Superagent', '登录 Superagent'],
  how: [
    'Open the link that the service printed when it started, or paste its token here.',
    '打开服务启动时打印的链接，或在此粘贴令牌。',
  ],
  token: ['Token', '令牌'],
  where: [
    'It is SUPERAGENT_TOKEN, or else the file “token” in the state folder.',
    '即 SUPERAGENT_TOKEN；未设置时见状态目录中的 token 文件。',
  ],
  wrong: ['That token is not right.', '令牌不正确。'],
})

export function SignIn({ failure, onToken }: { failure: Error | null; onToken: (token: string) => void }) {
  const [token, setToken] = useState('')
  return (
    <main className="sign-in">
      <title>{t.title}</title>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault()
          onToken(token.trim())
        }}
      >
        <div className="line">
          <img src={mark} alt="" width={32} height={32} />
          <span className="grow" />
          <LanguageButton />
          <ThemeButton />
        </div>
        <div className="stack tight">
          <h1 className="headline">{t.title}</h1>
          <p className="muted">{t.how}</p>
        </div>
        <Field label={t.token} hint={t.where}>
          {(control) => (
            <input
              {...control}
              type="password"
              autoComplete="current-password"
              required
              autoFocus
              value={token}
              onChange={(event) => setToken(event.target.value)}
            />
          )}
        </Field>
        {failure && <Notice tone="red">{hasStatus(failure, 401) ? t.wrong : failure.message}</Notice>}
        <Button type="submit" look="primary">
          {t.signIn}
        </Button>
      </form>
    </main>
  )
}
