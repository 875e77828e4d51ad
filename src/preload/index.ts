import { contextBridge, ipcRenderer, webFrame, webUtils } from 'electron'
import type { Bridge, PageMessages, PageRequests } from '../shared/bridge'

function request<Value>(channel: keyof PageRequests): (...args: unknown[]) => Promise<Value> {
  return (...args) => ipcRenderer.invoke(channel, ...args)
}

function message(channel: keyof PageMessages): (...args: unknown[]) => void {
  return (...args) => ipcRenderer.send(channel, ...args)
}

const bridge: Bridge = {
  call: request('call'),
  pickFolder: request('pickFolder'),
  saveImage: request('saveImage'),
  ready: message('ready'),
  saveLayout: message('saveLayout'),
  showing: message('showing'),
  openLink: message('openLink'),
  copy: message('copy'),
  paste: message('paste'),
  showMenu: message('showMenu'),
  goTo: message('goTo'),
  openProject: message('openProject'),
  watch: message('watch'),
  unwatch: message('unwatch'),
  drawn: message('drawn'),
  input: message('input'),
  resize: message('resize'),
  setColors: message('setColors'),
  on: (name, listener) => void ipcRenderer.on(name, (_event, ...args) => void Reflect.apply(listener, undefined, args)),
  pathOf: (file) => webUtils.getPathForFile(file),
  releaseMemory: () => webFrame.clearCache(),
}

contextBridge.exposeInMainWorld('muster', bridge)
