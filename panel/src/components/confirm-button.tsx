import { type ComponentProps, useState } from 'react'
import { common } from '../language/terms.ts'
import { Button } from './button.tsx'
import { Dialog } from './dialog.tsx'

interface Props extends ComponentProps<typeof Button> {
  question: string
  consequence: string
  onConfirm: () => void
}

/** For what cannot be undone. */
export function ConfirmButton({ question, consequence, onConfirm, children, ...button }: Props) {
  const [asking, setAsking] = useState(false)
  const close = () => setAsking(false)
  function confirm() {
    close()
    onConfirm()
  }
  return (
    <>
      <Button {...button} onClick={() => setAsking(true)}>
        {children}
      </Button>
      {asking && (
        <Dialog title={question} onClose={close}>
          <p className="muted">{consequence}</p>
          <div className="buttons">
            <Button data-first onClick={close}>
              {common.cancel}
            </Button>
            <Button look="danger" onClick={confirm}>
              {children}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  )
}
