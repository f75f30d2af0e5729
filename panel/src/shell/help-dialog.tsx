import { Dialog } from '../components/dialog.tsx'
import { Section } from '../components/page.tsx'
import { GLOSSARY } from '../language/glossary.ts'
import { common } from '../language/terms.ts'
import { words } from '../language/words.ts'
import { PLACES } from './places.ts'

const t = words({
  glossary: ['Glossary', '术语表'],
  meaning: ['Meaning', '含义'],
  shortcuts: ['Shortcuts', '快捷键'],
  rows: ['Next and previous row', '下一行、上一行'],
})

export default function HelpDialog({ onClose }: { onClose: () => void }) {
  const shortcuts = [
    ...PLACES.map(({ key, name }) => ({ keys: ['G', key.toUpperCase()], does: common[name] })),
    { keys: ['/'], does: common.search },
    { keys: ['C'], does: common.ask },
    { keys: ['J', 'K'], does: t.rows },
    { keys: ['Ctrl', 'Enter'], does: common.send },
    { keys: ['?'], does: t.glossary },
  ]
  return (
    <Dialog title={t.glossary} wide onClose={onClose}>
      <table className="glossary">
        <thead>
          <tr>
            <th lang="en">English</th>
            <th lang="zh-CN">中文</th>
            <th>{t.meaning}</th>
          </tr>
        </thead>
        <tbody>
          {GLOSSARY.map(({ en, zh, meaning }) => (
            <tr key={en}>
              <th scope="row" lang="en">
                {en}
              </th>
              <td lang="zh-CN" className="strong">
                {zh}
              </td>
              <td className="muted">
                <p lang="en">{meaning[0]}</p>
                <p lang="zh-CN">{meaning[1]}</p>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <Section title={t.shortcuts}>
        <ul className="stack keys">
          {shortcuts.map(({ keys, does }) => (
            <li key={does} className="line">
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
              <span>{does}</span>
            </li>
          ))}
        </ul>
      </Section>
    </Dialog>
  )
}
