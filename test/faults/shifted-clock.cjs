// Loaded into Muster's processes. Their clock is ahead by the seconds in ~/clock, and their timers run as ever.
const fs = process.getBuiltinModule('node:fs')

const file = `${process.env.HOME}/clock`
const trueNow = Date.now
const now = () => trueNow() + Number(fs.readFileSync(file, 'utf8')) * 1000

Date.now = now
globalThis.Date = new Proxy(Date, {
  construct: (target, args) => Reflect.construct(target, args.length > 0 ? args : [now()]),
})
