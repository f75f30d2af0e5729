import type { ComponentProps } from 'react'

type Props = Omit<ComponentProps<'a'>, 'href'> & { href: string | null | undefined }

/** The one way to link to an address that came from outside. Anything but http(s) is left as text. */
export function OutsideLink({ href, children, className = 'link', ...rest }: Props) {
  if (!href || !/^https?:\/\//i.test(href)) return <span>{children}</span>
  return (
    <a title={href} {...rest} className={className} href={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  )
}
