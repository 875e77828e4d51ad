import { refuse, VIEWER } from './basics'
import { commitView, refView } from './commit-views'
import { list, type ListArgs } from './filters'
import type { Issue } from './issue'
import { actorView, commentView, postView, reviewView, threadView } from './post-views'
import { Pull } from './pull'
import { sameName, type Repo } from './repo'

export function repoView(repo: Repo): object {
  const numbered =
    (items: Issue[], what: string) =>
    ({ number }: { number: number }) =>
      itemView(
        items.find((item) => item.number === number) ??
          refuse(`Could not resolve to ${what} with the number of ${number}.`, 'NOT_FOUND'),
      )
  return {
    __typename: 'Repository',
    id: repo.id,
    name: repo.name,
    nameWithOwner: repo.nameWithOwner,
    owner: ownerView(repo),
    url: repo.url,
    isArchived: false,
    isFork: repo.parent !== undefined,
    parent: () => repo.parent && repoView(repo.parent),
    viewerPermission: () => repo.collaborators.get(VIEWER),
    squashMergeAllowed: repo.squashMergeAllowed,
    mergeCommitAllowed: repo.mergeCommitAllowed,
    rebaseMergeAllowed: repo.rebaseMergeAllowed,
    viewerDefaultMergeMethod: repo.viewerDefaultMergeMethod,
    autoMergeAllowed: repo.autoMergeAllowed,
    deleteBranchOnMerge: repo.deleteBranchOnMerge,
    defaultBranchRef: () => refView(repo, repo.defaultBranch),
    ref: ({ qualifiedName }: { qualifiedName: string }) => refView(repo, qualifiedName.replace(/^refs\/heads\//, '')),
    object: ({ oid, expression }: { oid?: string; expression?: string }) => {
      const commit = repo.bare.commit(oid ?? expression ?? '')
      return commit && commitView(repo, commit)
    },
    issue: numbered(repo.issues, 'an Issue'),
    pullRequest: numbered(repo.pulls, 'a PullRequest'),
    issueOrPullRequest: numbered(repo.items, 'an issue or pull request'),
    issues: (args: ListArgs) => list(repo.issues, args).map(itemView),
    pullRequests: (args: ListArgs) => list(repo.pulls, args).map(itemView),
    collaborators: ({ login, query = '' }: { login?: string; query?: string }) => {
      if (!repo.canPush(VIEWER)) refuse('Must have push access to view repository collaborators.', 'FORBIDDEN')
      return [...repo.collaborators]
        .filter(([name]) => sameName(name, login ?? name) && name.toLowerCase().includes(query.toLowerCase()))
        .map(([name, permission]) => ({ ...actorView(name), edge: { permission } }))
    },
  }
}

function ownerView({ owner }: Repo) {
  return actorView(owner, owner === VIEWER ? 'User' : 'Organization')
}

export function itemView(item: Issue): object {
  return {
    ...postView(item),
    number: item.number,
    url: item.url,
    title: item.title,
    state: item.state,
    closed: item.state !== 'OPEN',
    closedAt: item.closedAt,
    repository: () => repoView(item.repo),
    labels: () => item.labels.map((name) => ({ name, color: 'ededed' })),
    assignees: () => item.assignees.map((login) => actorView(login)),
    comments: () => item.comments.map((comment) => commentView(item, comment)),
    ...(item instanceof Pull ? pullFields(item) : issueFields(item)),
  }
}

function issueFields(issue: Issue) {
  return {
    __typename: 'Issue',
    closedByPullRequestsReferences: ({ includeClosedPrs }: { includeClosedPrs?: boolean }) =>
      issue.repo.pulls
        .filter((pull) => pull.closes.includes(issue) && (includeClosedPrs || pull.state !== 'CLOSED'))
        .map(itemView),
  }
}

function pullFields(pull: Pull) {
  const { repo, from, headOid, baseOid } = pull
  const size = () => repo.bare.size(baseOid, headOid)
  return {
    __typename: 'PullRequest',
    isDraft: pull.draft,
    merged: pull.state === 'MERGED',
    mergedAt: pull.state === 'MERGED' ? pull.closedAt : null,
    mergeCommit: () => pull.mergeCommit && commitView(repo, pull.mergeCommit),
    baseRefName: pull.base,
    baseRefOid: baseOid,
    baseRef: () => refView(repo, pull.base),
    headRefName: pull.branch,
    headRefOid: headOid,
    headRef: () => refView(from, pull.branch),
    headRepository: () => (from.unreadable ? null : repoView(from)),
    headRepositoryOwner: ownerView(from),
    isCrossRepository: from !== repo,
    maintainerCanModify: pull.maintainerCanModify,
    additions: () => size().additions,
    deletions: () => size().deletions,
    changedFiles: () => size().changedFiles,
    commits: () => {
      const commits = repo.bare.history(headOid, baseOid).reverse()
      return commits.map((oid) => ({ id: `PRC_${oid}`, commit: () => commitView(repo, oid) }))
    },
    mergeable: () => pull.mergeability,
    mergeStateStatus: () => pull.mergeStateStatus,
    isMergeQueueEnabled: repo.mergeQueue,
    isInMergeQueue: pull.queued,
    autoMergeRequest: pull.autoMerge && { mergeMethod: pull.autoMerge, enabledBy: actorView(VIEWER) },
    closingIssuesReferences: () => pull.closes.map(itemView),
    totalCommentsCount: () => {
      const reviews = [...pull.reviews, ...pull.threads.flatMap(({ comments }) => comments.map(({ review }) => review))]
      return pull.comments.length + reviews.filter(({ state }) => state !== 'PENDING').length
    },
    reviewDecision: () => pull.reviewDecision,
    reviews: ({ states }: { states?: string[] }) =>
      pull.reviews.filter(({ state }) => states?.includes(state) ?? true).map(reviewView),
    latestReviews: () => pull.latestReviews('APPROVED', 'CHANGES_REQUESTED', 'COMMENTED', 'DISMISSED').map(reviewView),
    latestOpinionatedReviews: ({ writersOnly }: { writersOnly?: boolean }) =>
      pull
        .latestReviews('APPROVED', 'CHANGES_REQUESTED')
        .filter(({ author }) => !writersOnly || repo.canPush(author))
        .map(reviewView),
    reviewThreads: () => pull.threads.map(threadView),
  }
}
