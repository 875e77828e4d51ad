import { fonts } from './prelude'
import './ui/base.css'
import { createRoot } from 'react-dom/client'
import { App } from './App'
import { connect } from './connect'
import { noticeAbsences } from './overview/absence'
import { connectTerminals } from './terminals/pool'

// The first frame waits this long for the terminals' screens, which saves drawing the window twice.
const SCREENS_MS = 60

connect()
noticeAbsences()
const screens = new Promise<void>((resolve) => {
  connectTerminals(resolve)
  setTimeout(resolve, SCREENS_MS)
})
await Promise.all([fonts, screens])
const root = document.getElementById('root')
if (root) createRoot(root).render(<App />)
