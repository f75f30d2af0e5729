interface Bar {
  at: number
  total: number
  /** The share of `total` that is drawn in full colour. */
  part: number
  title: string
}

const HEIGHT = 48
/** A small amount is still to be told from none. */
const LEAST = 3

export function Bars({ bars, label }: { bars: Bar[]; label: string }) {
  const most = Math.max(1, ...bars.map(({ total, part }) => Math.max(total, part)))
  const slot = 100 / bars.length
  const column = (index: number, height: number) => ({
    x: `${(index + 0.12) * slot}%`,
    width: `${0.76 * slot}%`,
    y: HEIGHT - height,
    height,
    rx: 1,
  })
  const heightOf = (value: number) => value && Math.max(LEAST, (value / most) * HEIGHT)
  return (
    <svg className="bars" width="100%" height={HEIGHT} role="img" aria-label={label}>
      {bars.map(({ at, total, part, title }, index) => (
        <g key={at}>
          <title>{title}</title>
          <rect className="slot" {...column(index, HEIGHT)} />
          <rect className="floor" {...column(index, 2)} />
          <rect className="total" {...column(index, heightOf(total))} />
          <rect className="part" {...column(index, heightOf(part))} />
        </g>
      ))}
    </svg>
  )
}
