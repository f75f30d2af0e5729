// One file, so that every flow shares one browser.
import './flows/shell.ts'
import './flows/lists.ts'
import './flows/hostile-text.ts'
import './flows/settings.ts'
import './flows/example-day.ts'
import { useBrowser } from './visit.ts'

useBrowser()
