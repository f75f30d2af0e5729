import { useState } from 'react'
import { Button } from '../../components/button.tsx'
import { words } from '../../language/words.ts'

const t = words({ add: ['Add', '添加'] })

/** Names a new row of a table. */
export function AddKey({ label, onAdd }: { label: string; onAdd: (key: string) => void }) {
  const [key, setKey] = useState('')
  return (
    <form
      className="line add-key"
      onSubmit={(event) => {
        event.preventDefault()
        onAdd(key.trim())
        setKey('')
      }}
    >
      <input
        className="input"
        aria-label={label}
        placeholder={label}
        value={key}
        onChange={(event) => setKey(event.target.value)}
      />
      <Button type="submit" disabled={!key.trim()}>
        {t.add}
      </Button>
    </form>
  )
}
