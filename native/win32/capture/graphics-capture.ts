import type { Rect } from '../../port/index.ts';
import { check, failedWith, iidOf, Scope, type Com, type InterfaceName } from '../api/com.ts';
import { C } from '../api/constants.ts';
import { d3d11 } from '../api/ffi.ts';
import { cell, copyFrom, fieldsOf, struct } from '../api/memory.ts';
import { waitFor } from '../wait-for.ts';
import { relativeTo, toRgba, type Bitmap } from './pixels.ts';

const FRAME_MS = 1500;

export function captureFactories(scope: Scope) {
  return {
    items: scope.factory('Windows.Graphics.Capture.GraphicsCaptureItem', 'IGraphicsCaptureItemInterop'),
    pools: scope.factory(
      'Windows.Graphics.Capture.Direct3D11CaptureFramePool',
      'IDirect3D11CaptureFramePoolStatics2',
    ),
  };
}

function createDevice(scope: Scope) {
  const [device, context, wrapped] = [cell(), cell(), cell()];
  const create = (driver: number) =>
    d3d11.D3D11CreateDevice(
      null,
      driver,
      null,
      C.D3D11_CREATE_DEVICE_BGRA_SUPPORT,
      null,
      0,
      C.D3D11_SDK_VERSION,
      device,
      null,
      context,
    );
  // A virtual machine or a remote session may have only the software rasterizer.
  if (create(C.D3D_DRIVER_TYPE_HARDWARE) < 0) check('D3D11CreateDevice', create(C.D3D_DRIVER_TYPE_WARP));
  const made = {
    device: scope.adopt('ID3D11Device', device.value),
    context: scope.adopt('ID3D11DeviceContext', context.value),
  };
  check(
    'CreateDirect3D11DeviceFromDXGIDevice',
    d3d11.CreateDirect3D11DeviceFromDXGIDevice(made.device.as('IDXGIDevice').address, wrapped),
  );
  return { ...made, forRuntime: scope.adopt('IUnknown', wrapped.value).as('IDirect3DDevice') };
}

/** The processor can read only a copy that is made for it. */
function download(
  { device, context }: ReturnType<typeof createDevice>,
  texture: Com<'ID3D11Texture2D'>,
): Bitmap {
  const description = struct('D3D11_TEXTURE2D_DESC');
  texture.call('GetDesc', description);
  const readable = {
    Usage: C.D3D11_USAGE_STAGING,
    BindFlags: 0,
    CPUAccessFlags: C.D3D11_CPU_ACCESS_READ,
    MiscFlags: 0,
  };
  const copy = device.call('CreateTexture2D', struct('D3D11_TEXTURE2D_DESC', readable, description), null);
  context.call('CopyResource', copy, texture);
  const mapped = struct('D3D11_MAPPED_SUBRESOURCE');
  context.call('Map', copy, 0, C.D3D11_MAP_READ, 0, mapped);
  try {
    const { Width: width, Height: height } = fieldsOf('D3D11_TEXTURE2D_DESC', description);
    const { pData, RowPitch: stride } = fieldsOf('D3D11_MAPPED_SUBRESOURCE', mapped);
    return { data: copyFrom(pData, stride * (height - 1) + width * 4), stride, width, height };
  } finally {
    context.call('Unmap', copy, 0);
  }
}

function hidePointer(session: Com<'IGraphicsCaptureSession'>): void {
  try {
    session.as('IGraphicsCaptureSession2').call('put_IsCursorCaptureEnabled', 0);
  } catch (error) {
    // Before Windows 10 2004 the pointer is always drawn.
    if (!failedWith(error, C.E_NOINTERFACE)) throw error;
  }
}

/** One frame from the compositor, which has the window's pixels whether it is covered, hung or drawn by the GPU. */
export function graphicsCapture(window: number, source: Rect, signal: AbortSignal): Promise<Uint8Array> {
  return Scope.run(async (scope) => {
    const { items, pools } = captureFactories(scope);
    const graphics = createDevice(scope);
    const item = items.call('CreateForWindow', window, iidOf('IGraphicsCaptureItem'));
    const size = cell();
    item.call('get_Size', size);
    // Releasing these is not enough: an open session goes on capturing, with a border around the window.
    const open: Com<InterfaceName>[] = [];
    try {
      const pool = pools.call(
        'CreateFreeThreaded',
        graphics.forRuntime,
        C.DXGI_FORMAT_B8G8R8A8_UNORM,
        1,
        size.readBigUInt64LE(),
      );
      open.unshift(pool);
      const session = pool.call('CreateCaptureSession', item);
      open.unshift(session);
      hidePointer(session);
      session.call('StartCapture');
      const frame = await waitFor(FRAME_MS, signal, () => pool.call('TryGetNextFrame'));
      if (!frame) throw new Error('no frame came');
      open.unshift(frame);
      const texture = frame
        .call('get_Surface')
        .as('IDirect3DDxgiInterfaceAccess')
        .call('GetInterface', iidOf('ID3D11Texture2D'));
      const bitmap = download(graphics, texture);
      // Where the sizes differ, the frame has the window's invisible border on every side, as a maximised one does.
      const margin = (outer: number, inner: number) => Math.max(Math.floor((outer - inner) / 2), 0);
      const area = {
        ...relativeTo(source, source),
        x: margin(bitmap.width, source.width),
        y: margin(bitmap.height, source.height),
      };
      return toRgba(bitmap, area);
    } finally {
      for (const object of open) object.as('IClosable').call('Close');
    }
  });
}
