/*
 * A stand-in for Direct3D 11, Windows.Graphics.Capture and Windows.Media.Ocr, which Wine lacks. A captured frame
 * has each pixel's own x and y in red and green. The OCR "reads" the size of its picture. It is installed as d3d11.dll.
 */
#define COBJMACROS
#define INITGUID
#define WIDL_using_Windows_Foundation
#define WIDL_using_Windows_Globalization
#define WIDL_using_Windows_Graphics
#define WIDL_using_Windows_Graphics_Capture
#define WIDL_using_Windows_Graphics_DirectX_Direct3D11
#define WIDL_using_Windows_Graphics_Imaging
#define WIDL_using_Windows_Security_Cryptography
#include <windows.h>

#include <d3d11.h>
#include <windows.globalization.h>
#include <windows.graphics.capture.h>
#include <windows.graphics.capture.interop.h>
#include <windows.graphics.imaging.h>
#include <windows.security.cryptography.h>
#include <winstring.h>

#include "published.h"

typedef struct IDirect3DDxgiInterfaceAccessVtbl IDirect3DDxgiInterfaceAccessVtbl;
typedef struct { const void *vtable; LONG references; SizeInt32 size; int state; BYTE *pixels; } Object;

static LONG live, unclosed, started;
#define PADDING 12

static Object *make(const void *vtable, const Object *like) {
  Object *object = HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, sizeof *object);
  *object = (Object){vtable, 1, like ? like->size : (SizeInt32){0}, like ? like->state : 0};
  InterlockedIncrement(&live);
  return object;
}

static HRESULT WINAPI query(Object *self, REFIID iid, Object **result);
static ULONG WINAPI add_ref(Object *self) { return ++self->references; }

static ULONG WINAPI release(Object *self) {
  if (--self->references) return self->references;
  HeapFree(GetProcessHeap(), 0, self->pixels);
  HeapFree(GetProcessHeap(), 0, self);
  InterlockedDecrement(&live);
  return 0;
}

/* A slot that is left out is null, so calling it ends the process. */
#define VTABLE(name, type, ...) static type name = {__VA_ARGS__}; \
  __attribute__((constructor)) static void name##_base(void) { void *base[] = {query, add_ref, release}; memcpy(&name, base, sizeof base); }
#define SLOT(name, function) .name = (void *)function
#define GIVE(result, vtable, ...) (*(result) = make(&(vtable), __VA_ARGS__), S_OK)

VTABLE(plain, IInspectableVtbl)

static HRESULT WINAPI describe(Object *self, D3D11_TEXTURE2D_DESC *description) {
  *description = (D3D11_TEXTURE2D_DESC){self->size.Width, self->size.Height, 1, 1, DXGI_FORMAT_B8G8R8A8_UNORM, {1}, D3D11_USAGE_DEFAULT,
                                        D3D11_BIND_SHADER_RESOURCE, 0, D3D11_RESOURCE_MISC_SHARED};
  return S_OK;
}
VTABLE(texture, ID3D11Texture2DVtbl, SLOT(GetDesc, describe))

static HRESULT WINAPI create_texture(Object *self, D3D11_TEXTURE2D_DESC *wanted, void *data, Object **result) {
  BOOL readable = wanted->Usage == D3D11_USAGE_STAGING && wanted->CPUAccessFlags == D3D11_CPU_ACCESS_READ;
  if (!readable || wanted->BindFlags || wanted->MiscFlags || wanted->Format != DXGI_FORMAT_B8G8R8A8_UNORM || data) return E_INVALIDARG;
  return GIVE(result, texture, &(Object){.size = {wanted->Width, wanted->Height}});
}
VTABLE(device, ID3D11DeviceVtbl, SLOT(CreateTexture2D, create_texture))

static int pitch_of(Object *texture) { return texture->size.Width * 4 + PADDING; }

static void WINAPI copy_resource(Object *self, Object *to, Object *from) {
  to->pixels = HeapAlloc(GetProcessHeap(), 0, pitch_of(to) * to->size.Height);
  for (int y = 0; y < to->size.Height; y++) {
    for (int x = 0; x < to->size.Width; x++) ((DWORD *)(to->pixels + y * pitch_of(to)))[x] = (x & 255) << 16 | (y & 255) << 8 | 7;
  }
}

static HRESULT WINAPI map(Object *self, Object *texture, UINT part, D3D11_MAP kind, UINT flags, D3D11_MAPPED_SUBRESOURCE *mapped) {
  if (!texture->pixels || kind != D3D11_MAP_READ) return E_INVALIDARG;
  *mapped = (D3D11_MAPPED_SUBRESOURCE){texture->pixels, pitch_of(texture)};
  return unclosed++, S_OK;
}

static HRESULT WINAPI close_object(Object *self) { return unclosed--, S_OK; }
VTABLE(context, ID3D11DeviceContextVtbl, SLOT(CopyResource, copy_resource), SLOT(Map, map), SLOT(Unmap, close_object))
VTABLE(closable, IClosableVtbl, SLOT(Close, close_object))

static HRESULT WINAPI get_interface(Object *self, REFIID iid, Object **result) {
  return IsEqualIID(iid, &IID_ID3D11Texture2D) ? GIVE(result, texture, self) : E_NOINTERFACE;
}
VTABLE(dxgi_access, IDirect3DDxgiInterfaceAccessVtbl, SLOT(GetInterface, get_interface))

static HRESULT WINAPI get_surface(Object *self, Object **result) { return GIVE(result, plain, self); }
VTABLE(frame, IDirect3D11CaptureFrameVtbl, SLOT(get_Surface, get_surface))

static HRESULT WINAPI start_capture(Object *self) { return started = TRUE, S_OK; }
static HRESULT WINAPI show_pointer(Object *self, boolean shown) { return shown ? E_INVALIDARG : S_OK; }
VTABLE(session, IGraphicsCaptureSessionVtbl, SLOT(StartCapture, start_capture))
VTABLE(session2, IGraphicsCaptureSession2Vtbl, SLOT(put_IsCursorCaptureEnabled, show_pointer))

/* The first frame takes a moment. */
static HRESULT WINAPI next_frame(Object *self, Object **result) {
  return !started || self->state++ < 2 ? (*result = NULL, S_OK) : (unclosed++, GIVE(result, frame, self));
}
static HRESULT WINAPI create_session(Object *self, Object *item, Object **result) { return unclosed++, GIVE(result, session, item); }
VTABLE(pool, IDirect3D11CaptureFramePoolVtbl, SLOT(TryGetNextFrame, next_frame), SLOT(CreateCaptureSession, create_session))

static HRESULT WINAPI create_pool(Object *self, Object *device, int format, int buffers, SizeInt32 size, Object **result) {
  if (device->vtable != &plain || format != DXGI_FORMAT_B8G8R8A8_UNORM || buffers < 1) return E_INVALIDARG;
  return unclosed++, GIVE(result, pool, &(Object){.size = size});
}
VTABLE(pools, IDirect3D11CaptureFramePoolStatics2Vtbl, SLOT(CreateFreeThreaded, create_pool))

static HRESULT WINAPI get_size(Object *self, SizeInt32 *size) { return *size = self->size, S_OK; }
VTABLE(item, IGraphicsCaptureItemVtbl, SLOT(get_Size, get_size))

static HRESULT WINAPI item_for_window(Object *self, HWND window, REFIID iid, Object **result) {
  RECT rect;
  if (!IsEqualIID(iid, &IID_IGraphicsCaptureItem) || !GetWindowRect(window, &rect)) return E_INVALIDARG;
  return GIVE(result, item, &(Object){.size = {rect.right - rect.left, rect.bottom - rect.top}});
}
VTABLE(items, IGraphicsCaptureItemInteropVtbl, SLOT(CreateForWindow, item_for_window))

static HRESULT WINAPI word_rect(Object *self, float *rect) {
  return memcpy(rect, (float[]){10.4f + 50 * self->state, 20, 29.6f, 12}, 4 * sizeof *rect), S_OK;
}

static HRESULT WINAPI word_text(Object *self, HSTRING *result) {
  WCHAR text[16];
  return WindowsCreateString(text, wsprintfW(text, L"%d\u00e9", self->state ? self->size.Height : self->size.Width), result);
}
VTABLE(word, struct IOcrWordVtbl, SLOT(get_BoundingRect, word_rect), SLOT(get_Text, word_text))

/* It reads nothing in a small picture. */
static HRESULT WINAPI two(Object *self, UINT *size) { return *size = min(self->size.Width, self->size.Height) < 40 ? 0 : 2, S_OK; }
static HRESULT WINAPI word_at(Object *self, UINT index, Object **result) { return self->state = index, GIVE(result, word, self); }
VTABLE(words, __FIVectorView_1_IInspectableVtbl, SLOT(get_Size, two), SLOT(GetAt, word_at))
static HRESULT WINAPI get_words(Object *self, Object **result) { return GIVE(result, words, self); }
VTABLE(line, struct IOcrLineVtbl, SLOT(get_Words, get_words))
static HRESULT WINAPI line_at(Object *self, UINT index, Object **result) { return GIVE(result, line, self); }
VTABLE(lines, __FIVectorView_1_IInspectableVtbl, SLOT(get_Size, two), SLOT(GetAt, line_at))
static HRESULT WINAPI get_lines(Object *self, Object **result) { return GIVE(result, lines, self); }
static HRESULT WINAPI right_angle(Object *self, double *degrees) { return *degrees = 90, S_OK; }
VTABLE(angle, struct IReferenceOfDoubleVtbl, SLOT(get_Value, right_angle))
/* The text in a square picture is slanted. */
static HRESULT WINAPI get_angle(Object *self, Object **result) { return self->size.Width == self->size.Height ? GIVE(result, angle, NULL) : (*result = NULL, S_OK); }
VTABLE(page, struct IOcrResultVtbl, SLOT(get_Lines, get_lines), SLOT(get_TextAngle, get_angle))

static int polls;
static HRESULT WINAPI get_status(Object *self, AsyncStatus *status) { return *status = ++polls > 2 ? Completed : Started, S_OK; }
static HRESULT WINAPI get_results(Object *self, Object **result) { return polls > 2 ? GIVE(result, page, self) : E_ILLEGAL_METHOD_CALL; }
VTABLE(progress, IAsyncInfoVtbl, SLOT(get_Status, get_status))
VTABLE(operation, __FIAsyncOperation_1_IInspectableVtbl, SLOT(GetResults, get_results))
static HRESULT WINAPI recognize(Object *self, Object *bitmap, Object **result) { return polls = 0, GIVE(result, operation, bitmap); }
VTABLE(engine, struct IOcrEngineVtbl, SLOT(RecognizeAsync, recognize))

static HRESULT WINAPI largest_side(Object *self, UINT *pixels) { return *pixels = 100, S_OK; }
static HRESULT WINAPI engine_for(Object *self, Object *language, Object **result) { return language->state ? GIVE(result, engine, NULL) : (*result = NULL, S_OK); }
VTABLE(engines, struct IOcrEngineStaticsVtbl, SLOT(get_MaxImageDimension, largest_side), SLOT(TryCreateFromLanguage, engine_for))

/* Only English is installed. */
static HRESULT WINAPI create_language(Object *self, HSTRING tag, Object **result) {
  return GIVE(result, plain, &(Object){.state = !lstrcmpW(WindowsGetStringRawBuffer(tag, NULL), L"en")});
}
VTABLE(languages, ILanguageFactoryVtbl, SLOT(CreateLanguage, create_language))

static HRESULT WINAPI create_buffer(Object *self, UINT length, BYTE *bytes, Object **result) {
  return IsBadReadPtr(bytes, length) ? E_POINTER : GIVE(result, plain, &(Object){.state = length});
}
VTABLE(buffers, ICryptographicBufferStaticsVtbl, SLOT(CreateFromByteArray, create_buffer))

static HRESULT WINAPI create_bitmap(Object *self, Object *buffer, BitmapPixelFormat format, int width, int height, Object **result) {
  if (format != BitmapPixelFormat_Bgra8 || buffer->state != width * height * 4) return E_INVALIDARG;
  return GIVE(result, plain, &(Object){.size = {width, height}});
}
VTABLE(bitmaps, ISoftwareBitmapStaticsVtbl, SLOT(CreateCopyFromBuffer, create_bitmap))
VTABLE(factory, IInspectableVtbl)

static HRESULT WINAPI query(Object *self, REFIID iid, Object **result) {
  const struct { const void *from; const IID *iid; const void *to; } ways[] = {
      {&device, &IID_IDXGIDevice, &plain}, {&plain, &IID_IDirect3DDevice, &plain},
      {&plain, &IID_IDirect3DDxgiInterfaceAccess, &dxgi_access}, {&session, &IID_IGraphicsCaptureSession2, &session2},
      {&session, &IID_IClosable, &closable}, {&pool, &IID_IClosable, &closable}, {&frame, &IID_IClosable, &closable},
      {&operation, &IID_IAsyncInfo, &progress}, {&factory, &IID_IGraphicsCaptureItemInterop, &items},
      {&factory, &IID_IDirect3D11CaptureFramePoolStatics2, &pools}, {&factory, &IID_IOcrEngineStatics, &engines},
      {&factory, &IID_ILanguageFactory, &languages}, {&factory, &IID_ICryptographicBufferStatics, &buffers},
      {&factory, &IID_ISoftwareBitmapStatics, &bitmaps}};
  for (int index = 0; index < ARRAYSIZE(ways); index++) {
    if (ways[index].from == self->vtable && IsEqualIID(iid, ways[index].iid)) return *result = make(ways[index].to, self), S_OK;
  }
  return *result = NULL, E_NOINTERFACE;
}

__declspec(dllexport) HRESULT WINAPI DllGetActivationFactory(HSTRING name, Object **result) { return GIVE(result, factory, NULL); }

__declspec(dllexport) HRESULT WINAPI CreateDirect3D11DeviceFromDXGIDevice(IDXGIDevice *from, IInspectable **result) {
  return ((Object *)from)->vtable == &plain ? GIVE((Object **)result, plain, NULL) : E_INVALIDARG;
}

/* As in a virtual machine, there is no graphics card. */
__declspec(dllexport) HRESULT WINAPI D3D11CreateDevice(IDXGIAdapter *adapter, D3D_DRIVER_TYPE type, HMODULE software, UINT flags,
    const D3D_FEATURE_LEVEL *levels, UINT count, UINT version, ID3D11Device **made, D3D_FEATURE_LEVEL *level, ID3D11DeviceContext **its) {
  if (type != D3D_DRIVER_TYPE_WARP || version != D3D11_SDK_VERSION) return DXGI_ERROR_UNSUPPORTED;
  *made = (void *)make(&device, NULL);
  return GIVE((Object **)its, context, NULL);
}

/* Reports as the UI Automation double does. Whatever was not closed counts as alive. */
BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved) {
  char folder[MAX_PATH], text[2 * MAX_PATH];
  if (reason != DLL_PROCESS_DETACH || !GetEnvironmentVariableA("DOUBLE_REPORTS", folder, sizeof folder)) return TRUE;
  wsprintfA(text, "%s\\runtime-%lu.json", folder, GetCurrentProcessId());
  HANDLE report = CreateFileA(text, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL);
  DWORD length = wsprintfA(text, "{\"live\":%ld}", live + unclosed);
  return WriteFile(report, text, length, &length, NULL), CloseHandle(report), TRUE;
}
