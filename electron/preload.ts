import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { CHANNEL_OPENED, OPERATOR_CHANNEL, type ConsoleBridge } from '../host/contract/console-bridge.ts';

const bridge: ConsoleBridge = {
  open(listener) {
    ipcRenderer.on(OPERATOR_CHANNEL, (_event, message) => listener(message));
    ipcRenderer.send(OPERATOR_CHANNEL, CHANNEL_OPENED);
  },
  send: (request) => ipcRenderer.send(OPERATOR_CHANNEL, request),
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('deskhand', bridge);
