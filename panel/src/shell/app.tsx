import { useMutation } from '@tanstack/react-query'
import { useEffect, useState } from 'react'
import { useLocationProperty } from 'wouter/use-browser-location'
import { call, hasStatus } from '../api/client.ts'
import { queryClient, useStatus } from '../api/queries.ts'
import { usePreferences } from '../preferences.ts'
import { Shell } from './shell.tsx'
import { SignIn } from './sign-in.tsx'
import './shell.css'

export function App() {
  // Every phrase below is read again when the language changes.
  usePreferences()
  const signIn = useMutation({
    mutationFn: (token: string) => call('POST /api/sign-in', { body: { token } }),
    onSuccess: () => queryClient.resetQueries(),
  })
  const { mutate } = signIn
  const linked = useLocationProperty(() => new URLSearchParams(location.hash.slice(1)).get('token'))
  useEffect(() => {
    if (!linked) return
    mutate(linked)
    history.replaceState(null, '', location.pathname + location.search)
  }, [linked, mutate])

  if (linked || signIn.isPending) return null
  return <Entrance failure={signIn.error} onToken={mutate} />
}

function Entrance(props: { failure: Error | null; onToken: (token: string) => void }) {
  const { isFetched, isFetching, error } = useStatus()
  // A read under way has no error yet, which must not pass for being signed in.
  const [signedIn, setSignedIn] = useState<boolean>()
  const settled = isFetched && !isFetching ? !hasStatus(error, 401) : signedIn
  if (settled !== signedIn) setSignedIn(settled)
  if (settled === undefined) return null
  return settled ? <Shell /> : <SignIn {...props} />
}
