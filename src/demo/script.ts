import type { ModelRequest } from '../standins/model/conversation.ts'
import {
  bash,
  call,
  type Cue,
  type Reply,
  say,
  type Scene,
  scenes,
  type Script,
  steps,
} from '../standins/model/script.ts'
import { CI_FAILURE, WORDS } from './repository.ts'

const PULL_REQUEST = {
  title: 'Make slugify replace every space',
  body: '`replace` with a string changes only the first match. It now takes every run of white space.',
}

/** The id of the Trigger whose text holds these words: the last one named before them. */
function triggerOf({ cue }: Cue, words: string): string | undefined {
  return cue
    .slice(0, cue.lastIndexOf(words))
    .match(/tr-[0-9a-f]{24}/g)
    ?.at(-1)
}

// After a crash a scene is played again, so each command does no harm the second time.
const writeSlugify = (expression: string) =>
  bash(`cat > slugify.js <<'END'\nexport function slugify(title) {\n  return ${expression}\n}\nEND`)
const addLine = (file: string, line: string) => bash(`grep -qxF -- "${line}" ${file} || echo "${line}" >> ${file}`)
const addTest = (name: string, title: string, slug: string) =>
  addLine('slugify.test.js', `test('${name}', () => assert.equal(slugify('${title}'), '${slug}'))`)
const runTests = bash('node --test')
const commit = (subject: string) => bash(`git diff --quiet HEAD || git commit -am '${subject}'`)
const publish = call('publish', PULL_REQUEST)

/** The latest first, since a resumed worker is reminded of what came before. */
export const SCENES: Scene[] = [
  {
    when: WORDS.question,
    steps: [
      bash(`node -e "import('./slugify.js').then((m) => console.log(m.slugify('Big\\\\tWidget')))"`),
      ({ result }) => call('reply', { text: `Yes: with a tab in the title it gives \`${result.trim()}\`.` }),
      say('Answered.'),
    ],
  },
  {
    when: WORDS.review,
    steps: [
      writeSlugify("title.trim().toLowerCase().replace(/\\s+/g, '-')"),
      addTest('trims the title', ' Widget ', 'widget'),
      runTests,
      commit('Trim the title first'),
      publish,
      (cue) => call('reply', { trigger: triggerOf(cue, WORDS.review), text: 'Trimmed, with a test for it.' }),
      call('report', { status: 'ready', summary: 'The review is addressed. It is ready for another look.' }),
      say('Addressed the review.'),
    ],
  },
  {
    when: CI_FAILURE,
    steps: [
      addLine('CHANGELOG.md', '- Fix slugify for titles of several words.'),
      bash('node ci.js'),
      commit('Note the fix in the changelog'),
      publish,
      call('report', { status: 'waiting', summary: 'Added the missing changelog entry.' }),
      say('Pushed a fix for CI.'),
    ],
  },
  {
    when: WORDS.request,
    steps: [
      (cue) =>
        call('acknowledge', {
          trigger: triggerOf(cue, WORDS.request),
          text: 'On it: I will make slugify replace every space, and add a test.',
        }),
      writeSlugify("title.toLowerCase().replace(/\\s+/g, '-')"),
      addTest('joins many words', 'Big Red Widget', 'big-red-widget'),
      runTests,
      commit('Replace every space in slugify'),
      publish,
      call('report', { status: 'ready', summary: 'Fixed, with a test. The pull request is ready for review.' }),
      say('Opened the pull request.'),
    ],
  },
]

const offScript = steps(
  call('report', {
    status: 'ready',
    summary: "This demo's model is a script that knows one story. `dsh-superagent start` runs a real one.",
  }),
)

/** Every follow-up is checked for a stop, and none in this story is one. */
function mainSession({ text }: ModelRequest): Reply {
  const triggers = [...text.matchAll(/"trigger": ?"(m\d+)"/g)].map(([, label]) => label)
  return call('decide', { answers: [{ triggers, action: 'ignore', reason: 'It does not ask to stop.' }] })
}

/** The model of the story, in both its roles. */
export function storyScript(): Script {
  const worker = scenes(SCENES)
  return (request) => {
    if (request.tools.includes('decide')) return mainSession(request)
    return (request.text.includes(WORDS.request) ? worker : offScript)(request)
  }
}
