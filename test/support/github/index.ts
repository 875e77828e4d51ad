import { randomBytes } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import { listen, readCall, run, type Outcome } from '../graphql-service'
import { faultOutcome, primaryLimit, type Fault } from './faults'
import { Budget, measure } from './limits'
import { mutations } from './mutations'
import { queries } from './queries'
import { Repo, type Settings } from './repo'
import { serveLog, serveRest } from './rest'
import { githubSchema } from './schema'

export interface GitHubRequest {
  kind: 'graphql' | 'rest' | 'log'
  /** The name of a GraphQL operation, or a path. */
  operation: string
  /** Zero if it was refused. */
  cost: number
  authorization: string | undefined
  variables: Record<string, unknown>
}

/** A GitHub on loopback, with the real schema, over real bare repositories. The viewer is `me`. */
export async function startGitHub() {
  const service = new Service()
  const logs = await listen((request) => service.serveLog(request))
  const { url, close } = await listen((request, body) => service.serve(request, body, logs.url))
  return Object.assign(service, {
    url,
    env: { GH_TOKEN: service.token, GITHUB_API_URL: url, GITHUB_GRAPHQL_URL: `${url}/graphql` },
    close: () => {
      close()
      logs.close()
    },
  })
}

class Service {
  token = `ghp_${randomBytes(18).toString('hex')}`
  readonly requests: GitHubRequest[] = []
  readonly budgets = { graphql: new Budget('graphql'), rest: new Budget('core') }
  /** A query for more branches than this times out with 502. */
  maxBranches = Infinity
  /** Fields that it does not have, as an older Enterprise Server. */
  lacks: string[] = []
  private readonly repos: Repo[] = []
  private readonly faults: { fault: Fault; times: number; seconds: number }[] = []

  repo(nameWithOwner: string, barePath: string, settings: Partial<Settings> = {}): Repo {
    const repo = new Repo(nameWithOwner, barePath, settings)
    this.repos.push(repo)
    return repo
  }

  /** `seconds` is the wait that a rate limit asks for. */
  failNext(fault: Fault, times = 1, { seconds = 2 } = {}): void {
    if (times > 0) this.faults.push({ fault, times, seconds })
  }

  /** Forgets the faults that are still to come. */
  recover(): void {
    this.faults.length = 0
  }

  serve(request: IncomingMessage, body: string, logsUrl: string): Outcome {
    const path = request.url?.split('?')[0] ?? ''
    if (request.method === 'POST' && /^(\/api)?\/graphql$/.test(path)) return this.serveGraphql(request, body)
    const record = this.record(request, 'rest', path.replace(/^\/api\/v3/, ''))
    const refusal = this.refusal('rest', record)
    if (refusal) return refusal
    this.budgets.rest.spend((record.cost = 1))
    const reply = serveRest(this.readRepos(), `${request.method} ${record.operation}`, body, logsUrl)
    return { ...reply, headers: { ...this.budgets.rest.headers(), ...reply.headers } }
  }

  serveLog(request: IncomingMessage): Outcome {
    return serveLog(this.repos, this.record(request, 'log', request.url ?? '').operation)
  }

  private serveGraphql(request: IncomingMessage, body: string): Outcome {
    const schema = githubSchema()
    const call = readCall(schema, body)
    const record = this.record(request, 'graphql', call.operation, call.variables)
    const refusal = this.refusal('graphql', record)
    if (refusal) return refusal
    const budget = this.budgets.graphql
    const answer = (result: object) => ({ status: 200, headers: budget.headers(), body: result })
    if (!call.document) return answer({ errors: call.errors })
    const lacked = this.lacks.filter((field) => body.includes(field))
    if (lacked.length > 0)
      return answer({ errors: lacked.map((field) => ({ message: `Field '${field}' doesn't exist on type 'Node'` })) })
    const { cost, nodes, branches, errors } = measure(schema, call.document, call.variables)
    if (errors.length > 0) return answer({ errors })
    budget.spend((record.cost = cost))
    if (branches > this.maxBranches) return faultOutcome(502, 'graphql', budget, 0)
    const { limit, remaining, reset } = budget
    const resetAt = new Date(reset * 1000).toISOString()
    const rateLimit = { cost, limit, remaining, used: limit - remaining, nodeCount: nodes, resetAt }
    const repos = this.readRepos()
    return answer(run(schema, call, { rateLimit, ...queries(repos), ...mutations(repos) }))
  }

  private record({ headers }: IncomingMessage, kind: GitHubRequest['kind'], operation: string, variables = {}) {
    const record = { kind, operation, cost: 0, authorization: headers.authorization, variables }
    this.requests.push(record)
    return record
  }

  private refusal(kind: 'graphql' | 'rest', { authorization = '' }: GitHubRequest): Outcome | undefined {
    const budget = this.budgets[kind]
    const hasPoints = budget.spend(0)
    const [next] = this.faults
    if (next) {
      if (--next.times === 0) this.faults.shift()
      return faultOutcome(next.fault, kind, budget, next.seconds)
    }
    if (/^(?:token|bearer) (.+)$/i.exec(authorization)?.[1] !== this.token) return faultOutcome(401, kind, budget, 0)
    return hasPoints ? undefined : primaryLimit(kind, budget.headers())
  }

  private readRepos(): Repo[] {
    const repos = this.repos.filter(({ unreadable }) => !unreadable)
    for (const repo of repos) repo.sync()
    return repos
  }
}
