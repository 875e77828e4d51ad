import type { Outcome, Reply } from '../graphql-service'
import type { Budget } from './limits'

export type Fault = 401 | 403 | 502 | 'primary-limit' | 'secondary-limit' | Outcome

export function faultOutcome(fault: Fault, kind: 'graphql' | 'rest', budget: Budget, seconds: number): Outcome {
  switch (fault) {
    case 401:
      return { status: 401, body: { message: 'Bad credentials', status: '401' } }
    case 403:
      return {
        status: 403,
        headers: budget.headers(),
        body: { message: 'Resource not accessible by personal access token' },
      }
    case 502:
      return { status: 502, headers: { 'content-type': 'text/html' }, body: '<html><h1>502 Bad Gateway</h1></html>' }
    case 'primary-limit':
      return primaryLimit(kind, budget.headers({ remaining: 0, reset: Math.ceil(Date.now() / 1000 + seconds) }))
    case 'secondary-limit':
      return {
        status: 403,
        headers: { ...budget.headers(), 'retry-after': String(seconds) },
        body: { message: 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.' },
      }
    default:
      return fault
  }
}

export function primaryLimit(kind: 'graphql' | 'rest', headers: Reply['headers']): Reply {
  const message = 'API rate limit exceeded for user ID 1.'
  if (kind === 'rest') return { status: 403, headers, body: { message } }
  return { status: 200, headers, body: { errors: [{ type: 'RATE_LIMITED', message }] } }
}
