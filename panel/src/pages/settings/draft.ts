import { useMutation } from '@tanstack/react-query'
import { useState } from 'react'
import type { Body, Settings } from '../../../../src/api/types.ts'
import { call, hasStatus } from '../../api/client.ts'
import { queryClient } from '../../api/queries.ts'
import { toast } from '../../components/toasts.tsx'
import { words } from '../../language/words.ts'
import { changesBetween } from './changes.tsx'

const t = words({ saved: ['Saved, and in force', '已保存并生效'] })

const SETTINGS = ['GET /api/settings', {}]

interface Stored<Value> {
  value: Value
  /** What the file said when the draft was begun. */
  base: Value
  revision: string
}

export type Draft<Value> = ReturnType<typeof useDraft<Value>>

/**
 * Edits to one part of the settings, kept until they are saved or discarded, through a reload too.
 * `saved` is that part as the file has it now.
 */
export function useDraft<Value>(
  name: string,
  { revision }: Settings,
  saved: Value,
  changeOf: (value: Value) => Omit<Body<'PUT /api/settings'>, 'revision'>,
) {
  const key = `settings ${name}`
  const [stored, setStored] = useState<Stored<Value> | null>(() => JSON.parse(sessionStorage.getItem(key) ?? 'null'))
  function store(draft: Stored<Value> | null) {
    setStored(draft)
    sessionStorage.setItem(key, JSON.stringify(draft))
  }
  const value = stored?.value ?? saved
  const theirs = stored ? changesBetween(stored.base, saved) : []

  const saving = useMutation({
    mutationFn: (basedOn: string) => call('PUT /api/settings', { body: { ...changeOf(value), revision: basedOn } }),
    onSuccess(settings) {
      queryClient.setQueryData(SETTINGS, settings)
      store(null)
      toast(t.saved)
    },
    onError: () => queryClient.invalidateQueries({ queryKey: SETTINGS }),
  })
  function discard() {
    store(null)
    saving.reset()
  }
  return {
    value,
    edited: stored !== null,
    /** What someone else changed in this part meanwhile. */
    theirs,
    pending: saving.isPending,
    stale: hasStatus(saving.error, 409),
    error: saving.error,
    discard,
    edit(next: Value) {
      if (JSON.stringify(next) === JSON.stringify(saved)) discard()
      else store({ base: saved, revision, ...stored, value: next })
    },
    /** A change to another part of the file does not make this draft stale. */
    save: () => saving.mutate(stored && theirs.length > 0 ? stored.revision : revision),
    overwrite: () => saving.mutate(revision),
  }
}
