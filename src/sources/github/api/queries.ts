const mutation = (name: string, input: string) =>
  `mutation($id: ID!) { ${name}(input: { ${input} }) { clientMutationId } }`

/** All the GraphQL that we send, each for something that REST lacks. */
export const queries = {
  history: `query($ids: [ID!]!) {
    nodes(ids: $ids) {
      ... on Comment {
        userContentEdits(first: 100) {
          totalCount
          nodes {
            id editedAt deletedAt diff
            editor { __typename login ... on User { databaseId } ... on Bot { databaseId } }
          }
        }
      }
    }
  }`,
  reviewThreads: `query($owner: String!, $name: String!, $number: Int!, $after: String) {
    repository(owner: $owner, name: $name) {
      pullRequest(number: $number) {
        reviewThreads(first: 100, after: $after) {
          pageInfo { hasNextPage endCursor }
          nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
        }
      }
    }
  }`,
  templates: `query($owner: String!, $name: String!) {
    repository(owner: $owner, name: $name) { pullRequestTemplates { filename body } }
  }`,
  react: mutation('addReaction', 'subjectId: $id, content: EYES'),
  resolve: mutation('resolveReviewThread', 'threadId: $id'),
  markReady: mutation('markPullRequestReadyForReview', 'pullRequestId: $id'),
  markDraft: mutation('convertPullRequestToDraft', 'pullRequestId: $id'),
}

export function repositoryVariables(repository: string): { owner?: string; name?: string } {
  const [owner, name] = repository.split('/')
  return { owner, name }
}
