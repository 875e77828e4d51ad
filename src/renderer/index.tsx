import '@fontsource-variable/inter'
import './ui/base.css'
import { createRoot } from 'react-dom/client'
import { App } from './App'
import { connect } from './connect'
import { noticeAbsences } from './overview/absence'
import { loadTerminalFont } from './terminals/appearance'

connect()
noticeAbsences()
// A terminal measures its cell once, so the font must be there before the first one opens. Without the other, the page
// would be laid out twice.
await Promise.all([loadTerminalFont(), document.fonts.load('1em "Inter Variable"')])
const root = document.getElementById('root')
if (root) createRoot(root).render(<App />)
