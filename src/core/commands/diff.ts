export const diffCommands = {}
