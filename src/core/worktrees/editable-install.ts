import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { listFolder, readText } from '../system/files'

const POINTS_AT_SOURCE = /\.(pth|egg-link)$|^__editable__.*\.py$/

/** True when a Python environment imports the project from its main checkout. */
export function hasEditableInstall(venv: string, project: string): boolean {
  const versions = listFolder(join(venv, 'lib')).map((python) => join(venv, 'lib', python))
  return [...versions, join(venv, 'Lib')].some((lib) => {
    const site = join(lib, 'site-packages')
    return listFolder(site).some((entry) => {
      if (POINTS_AT_SOURCE.test(entry)) return mentions(readText(join(site, entry))?.replaceAll(venv, ''), project)
      const origin = entry.endsWith('.dist-info') ? readText(join(site, entry, 'direct_url.json')) : null
      return /"editable":\s*true/.test(origin ?? '') && mentions(origin, pathToFileURL(project).href)
    })
  })
}

/** Finds the folder or a path inside it, but not a sibling whose name only starts the same. */
function mentions(text: string | null | undefined, folder: string): boolean {
  return (text ?? '')
    .split(folder)
    .slice(1)
    .some((rest) => /^($|[/\\'"\r\n])/.test(rest))
}
