import { VIEWER, type Post } from './basics'
import { commitView } from './commit-views'
import type { Issue } from './issue'
import type { Review, ReviewComment, Thread } from './review'

export function actorView(login: string, __typename = 'User') {
  return { __typename, id: `U_${login}`, login, name: null, url: `https://github.com/${login}` }
}

export function postView({ id, databaseId, author, association, bot, body, createdAt, updatedAt }: Post) {
  return {
    id,
    databaseId,
    fullDatabaseId: String(databaseId),
    body,
    createdAt,
    updatedAt,
    author: author === null ? null : actorView(author, bot ? 'Bot' : 'User'),
    authorAssociation: association,
    viewerDidAuthor: author === VIEWER && !bot,
    isMinimized: false,
  }
}

export function commentView(item: Issue, comment: Post): object {
  return { ...postView(comment), __typename: 'IssueComment', url: `${item.url}#issuecomment-${comment.databaseId}` }
}

export function reviewView(review: Review): object {
  const { pull, state } = review
  return {
    ...postView(review),
    __typename: 'PullRequestReview',
    state,
    url: `${pull.url}#pullrequestreview-${review.databaseId}`,
    submittedAt: state === 'PENDING' ? null : review.createdAt,
    commit: () => commitView(pull.repo, review.commit),
    authorCanPushToRepository: () => pull.repo.canPush(review.author),
    comments: () =>
      pull.threads.flatMap(({ comments }) => comments.filter((one) => one.review === review)).map(reviewCommentView),
  }
}

function placeView({ path, line, outdated }: Thread) {
  return { path, line: outdated ? null : line, originalLine: line, startLine: null, originalStartLine: null }
}

export function threadView(thread: Thread): object {
  return {
    ...placeView(thread),
    __typename: 'PullRequestReviewThread',
    id: thread.id,
    isResolved: thread.resolved,
    isOutdated: thread.outdated,
    comments: () => thread.comments.map(reviewCommentView),
  }
}

export function reviewCommentView(comment: ReviewComment): object {
  const { thread, review } = comment
  const [first = comment] = thread.comments
  return {
    ...postView(comment),
    ...placeView(thread),
    __typename: 'PullRequestReviewComment',
    url: `${thread.pull.url}#discussion_r${comment.databaseId}`,
    state: review.state === 'PENDING' ? 'PENDING' : 'SUBMITTED',
    outdated: thread.outdated,
    pullRequestReview: () => reviewView(review),
    replyTo: () => (first === comment ? null : reviewCommentView(first)),
  }
}
