import type * as Schema from '@octokit/graphql-schema'
import { refuse, VIEWER } from './basics'
import type { MergeMethod } from './git'
import { commentView, reviewCommentView, threadView } from './post-views'
import type { Pull, PullOptions } from './pull'
import { unknownNode } from './queries'
import { sameName, type Repo } from './repo'
import { itemView } from './repo-views'

type Args<Input> = { input: { [Key in keyof Input]: Exclude<Input[Key], null> } }

function byId<Node extends { id: string }>(nodes: Node[], id: string): Node {
  const node = nodes.find((candidate) => candidate.id === id)
  if (!node) throw unknownNode(id)
  return node
}

/** The fields of Mutation. */
export function mutations(repos: Repo[]) {
  const pulls = repos.flatMap((repo) => repo.pulls)
  const threads = pulls.flatMap((pull) => pull.threads)
  const items = repos.flatMap((repo) => repo.items)
  const payload = (pull: Pull) => ({ clientMutationId: null, pullRequest: itemView(pull) })
  const toMerge = (input: { pullRequestId: string; expectedHeadOid?: string }) => {
    const pull = byId(pulls, input.pullRequestId)
    if (!pull.repo.canPush(VIEWER)) refuse(`${VIEWER} does not have the correct permissions to merge`, 'FORBIDDEN')
    if (pull.state !== 'OPEN') refuse('Pull Request is not mergeable')
    if (pull.draft) refuse('Pull Request is still a draft')
    if ((input.expectedHeadOid ?? pull.headOid) !== pull.headOid) {
      refuse('Head branch was modified. Review and try the merge again.')
    }
    return pull
  }
  return {
    createPullRequest: ({ input }: Args<Schema.CreatePullRequestInput>) => {
      const { headRefName: head, baseRefName: base, title, body, draft, maintainerCanModify } = input
      const from = input.headRepositoryId ? byId(repos, input.headRepositoryId) : undefined
      const options = { head, base, from, title, body: body ?? '', draft, maintainerCanModify }
      return payload(openPull(repos, byId(repos, input.repositoryId), options))
    },
    mergePullRequest: ({ input }: Args<Schema.MergePullRequestInput>) => {
      const pull = toMerge(input)
      if (pull.repo.mergeQueue) refuse('Changes must be made through the merge queue')
      const method = allowed(pull.repo, input.mergeMethod)
      requireReady(pull)
      pull.merge(method, [input.commitHeadline, input.commitBody].filter(Boolean).join('\n\n') || undefined)
      return payload(pull)
    },
    enablePullRequestAutoMerge: ({ input }: Args<Schema.EnablePullRequestAutoMergeInput>) => {
      const pull = toMerge(input)
      const { repo } = pull
      if (!repo.autoMergeAllowed) refuse('Pull request Auto merge is not allowed for this repository')
      if (pull.ready && !repo.mergeQueue) {
        refuse(`Pull request Pull request is in ${pull.mergeStateStatus.toLowerCase()} status`)
      }
      pull.autoMerge = repo.mergeQueue ? 'MERGE' : allowed(repo, input.mergeMethod)
      pull.touch()
      pull.settle()
      return payload(pull)
    },
    disablePullRequestAutoMerge: ({ input }: Args<Schema.DisablePullRequestAutoMergeInput>) => {
      const pull = byId(pulls, input.pullRequestId)
      pull.autoMerge = null
      pull.touch()
      return payload(pull)
    },
    enqueuePullRequest: ({ input }: Args<Schema.EnqueuePullRequestInput>) => {
      const pull = toMerge(input)
      if (!pull.repo.mergeQueue) refuse(`No merge queue found for branch '${pull.base}'`)
      requireReady(pull)
      pull.queued = true
      pull.touch()
      const position = pull.repo.pulls.filter(({ queued }) => queued).length
      const mergeQueueEntry = { id: `MQE_${pull.id}`, state: 'QUEUED', position, pullRequest: itemView(pull) }
      return { clientMutationId: null, mergeQueueEntry }
    },
    markPullRequestReadyForReview: ({ input }: Args<Schema.MarkPullRequestReadyForReviewInput>) => {
      const pull = byId(pulls, input.pullRequestId)
      pull.draft = false
      pull.touch()
      return payload(pull)
    },
    resolveReviewThread: ({ input }: Args<Schema.ResolveReviewThreadInput>) => {
      const thread = byId(threads, input.threadId)
      thread.resolve()
      return { clientMutationId: null, thread: threadView(thread) }
    },
    addPullRequestReviewThreadReply: ({ input }: Args<Schema.AddPullRequestReviewThreadReplyInput>) => {
      const comment = byId(threads, input.pullRequestReviewThreadId).reply({ body: input.body })
      return { clientMutationId: null, comment: reviewCommentView(comment) }
    },
    addComment: ({ input }: Args<Schema.AddCommentInput>) => {
      const item = byId(items, input.subjectId)
      const node = commentView(item, item.comment({ body: input.body }))
      return { clientMutationId: null, commentEdge: { node }, subject: itemView(item) }
    },
  }
}

function requireReady(pull: Pull): void {
  if (!pull.ready) refuse((pull.mergeStateStatus === 'BLOCKED' && pull.unmetRule) || 'Pull Request is not mergeable')
}

function allowed(repo: Repo, method: MergeMethod = 'MERGE'): MergeMethod {
  const [isAllowed, name] = (
    {
      MERGE: [repo.mergeCommitAllowed, 'Merge commits'],
      SQUASH: [repo.squashMergeAllowed, 'Squash merges'],
      REBASE: [repo.rebaseMergeAllowed, 'Rebase merges'],
    } as const
  )[method]
  return isAllowed ? method : refuse(`${name} are not allowed on this repository.`)
}

/** Opens a pull request under GitHub's rules. The head may be `owner:branch`. */
export function openPull(repos: Repo[], repo: Repo, options: PullOptions): Pull {
  const { base = repo.defaultBranch } = options
  const [head = '', owner = repo.owner] = options.head.split(':').reverse()
  const family = [repo, ...repos.filter(({ parent }) => parent === repo)]
  const from = options.from ?? family.find((candidate) => sameName(candidate.owner, owner))
  const [headOid, baseOid] = [from?.branches.get(head), repo.branches.get(base)]
  const noCommits = `No commits between ${base} and ${head}`
  if (!options.title?.trim()) refuse("Title can't be blank")
  if (!from || !headOid || !baseOid) {
    refuse(
      `Head sha can't be blank, Base sha can't be blank, ${noCommits}, ${headOid ? 'Base' : 'Head'} ref must be a branch`,
    )
  }
  if (
    repo.pulls.some((pull) => pull.state === 'OPEN' && pull.from === from && pull.branch === head && pull.base === base)
  ) {
    refuse(`A pull request already exists for ${from.owner}:${head}.`)
  }
  if (repo.bare.history(baseOid).includes(headOid)) refuse(noCommits)
  return repo.pull({ ...options, head, base, from })
}
