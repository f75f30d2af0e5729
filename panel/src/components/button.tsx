import type { LucideIcon } from 'lucide-react'
import type { ComponentProps } from 'react'

interface Props extends ComponentProps<'button'> {
  look?: 'primary' | 'danger' | 'ghost'
  icon?: LucideIcon
}

export function Button({ look, icon: Icon, children, className = '', ...rest }: Props) {
  return (
    <button type="button" className={`button ${look ?? ''} ${className}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  )
}

export function IconButton({ label, ...rest }: Props & { label: string; icon: LucideIcon }) {
  return <Button className="icon" aria-label={label} title={label} {...rest} />
}
