export const inboxCommands = {}
