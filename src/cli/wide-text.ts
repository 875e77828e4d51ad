export { default as cut } from 'cli-truncate'
export { default as widthOf } from 'string-width'
