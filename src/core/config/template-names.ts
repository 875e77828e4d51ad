export const TEMPLATE_NAMES = ['issue', 'pull', 'check', 'review', 'conflict', 'reviewer', 'findings', 'proof'] as const
export type TemplateName = (typeof TEMPLATE_NAMES)[number]
