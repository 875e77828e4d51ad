import { connection, Refusal, unmodelled, type Page } from '../graphql-service'
import { refuse, VIEWER } from './basics'
import { checkView, rollupView } from './commit-views'
import { list, search, type ListArgs } from './filters'
import { actorView, commentView, reviewCommentView, reviewView, threadView } from './post-views'
import { findRepo, type Repo } from './repo'
import { itemView, repoView } from './repo-views'

const SIGN_ON = 'Resource protected by organization SAML enforcement.'

/** The fields of Query, over the repositories that the viewer can read. */
export function queries(repos: Repo[]) {
  const pulls = repos.flatMap((repo) => repo.pulls)
  const items = repos.flatMap((repo) => repo.items)
  const threads = pulls.flatMap((pull) => pull.threads)
  const node = (id: string) => {
    const among = <Node extends { id: string }>(nodes: Node[], view: (node: Node) => object) =>
      nodes.filter((candidate) => candidate.id === id).map(view)
    const [view] = [
      ...among(repos, repoView),
      ...among(items, itemView),
      ...repos.flatMap((repo) => (id.startsWith('SCR_') && rollupView(repo, id.slice(4))) || []),
      ...among(threads, threadView),
      ...pulls.flatMap((pull) => among(pull.reviews, reviewView)),
      ...threads.flatMap((thread) => among(thread.comments, reviewCommentView)),
      ...items.flatMap((item) => among(item.comments, (comment) => commentView(item, comment))),
      ...repos.flatMap((repo) => among([...repo.checks.values()].flat(), (check) => checkView(repo, check))),
    ]
    // An error that is returned fails only its own place in a list.
    return view ?? unknownNode(id)
  }
  return {
    viewer: {
      ...actorView(VIEWER),
      pullRequests: (args: ListArgs) =>
        list(pulls, args)
          .filter(({ author }) => author === VIEWER)
          .map((pull) =>
            pull.repo.needsSignOn ? { id: pull.id, repository: () => refuse(SIGN_ON, 'FORBIDDEN') } : itemView(pull),
          ),
    },
    repository: ({ owner, name }: { owner: string; name: string }) =>
      repoView(
        findRepo(repos, `${owner}/${name}`) ??
          refuse(`Could not resolve to a Repository with the name '${owner}/${name}'.`, 'NOT_FOUND'),
      ),
    node: ({ id }: { id: string }) => node(id),
    nodes: ({ ids }: { ids: string[] }) => {
      if (ids.length > 100)
        refuse(`You may not provide more than 100 node ids; you provided ${ids.length}.`, 'ARGUMENT_LIMIT')
      return ids.map(node)
    },
    search: (args: Page & { query: string; type: string }) => {
      if (!args.type.startsWith('ISSUE')) unmodelled(`a search of type ${args.type}`)
      const found = search(items, args.query)
      return { ...connection(found.map(itemView), args), issueCount: found.length }
    },
  }
}

export function unknownNode(id: string): Refusal {
  return new Refusal(`Could not resolve to a node with the global id of '${id}'`, { type: 'NOT_FOUND' })
}
