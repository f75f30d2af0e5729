import { MutationCache, QueryCache, QueryClient, useMutation, useQuery } from '@tanstack/react-query'
import type { RouteName } from '../../../src/api/types.ts'
import { toast, toastError } from '../components/toasts.tsx'
import { call, hasStatus, type Request } from './client.ts'

export type ReadRoute = Extract<RouteName, `GET ${string}`>

/** The status is what tells the root whether the panel is signed in. */
function checkSignIn(error: Error): void {
  if (hasStatus(error, 401)) void queryClient.invalidateQueries({ queryKey: ['GET /api/status'] })
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError: (error, query) => query.queryKey[0] !== 'GET /api/status' && checkSignIn(error),
  }),
  mutationCache: new MutationCache({ onError: checkSignIn }),
  defaultOptions: {
    // The service says what has changed, and says `all` when it is back, so a read stays fresh and is not retried.
    // It is on loopback as often as not, where the browser's idea of being offline means nothing.
    queries: { staleTime: Infinity, retry: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
})

export function useRead<Name extends ReadRoute>(name: Name, request: Request<Name>) {
  return useQuery({ queryKey: [name, request], queryFn: () => call(name, request) })
}

export const useStatus = () => useRead('GET /api/status', {})

/** A one-click action, whose result is told in a toast. What it changes arrives as any other change does. */
export function useAction<Name extends RouteName>(name: Name, request: Request<Name>, done?: string) {
  const { mutate, isPending } = useMutation({
    mutationFn: () => call(name, request),
    onSuccess: () => done && toast(done),
    onError: toastError,
  })
  return { run: () => mutate(), pending: isPending }
}
