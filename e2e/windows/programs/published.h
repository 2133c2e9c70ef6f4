/*
 * Declarations that neither MinGW-w64 nor Wine has. Ids, order and types are copied from Microsoft's Windows
 * metadata, as the windows-rs projection publishes it.
 */
HRESULT WINAPI CreateDirect3D11DeviceFromDXGIDevice(IDXGIDevice *, IInspectable **);

DEFINE_GUID(IID_IDirect3DDxgiInterfaceAccess, 0xa9b3d012, 0x3df2, 0x4ee3, 0xb8, 0xd1, 0x86, 0x95, 0xf4, 0x57, 0xd3, 0xc1);
struct IDirect3DDxgiInterfaceAccessVtbl {
  IUnknownVtbl base;
  HRESULT (*GetInterface)(void *, const GUID *, void **);
};

DEFINE_GUID(IID_IOcrEngineStatics, 0x5bffa85a, 0x3384, 0x3540, 0x99, 0x40, 0x69, 0x91, 0x20, 0xd4, 0x28, 0xa8);
struct IOcrEngineStaticsVtbl {
  IInspectableVtbl base;
  HRESULT (*get_MaxImageDimension)(void *, UINT32 *);
  void *get_AvailableRecognizerLanguages, *IsLanguageSupported;
  HRESULT (*TryCreateFromLanguage)(void *, void *, void **);
};
struct IOcrEngineVtbl {
  IInspectableVtbl base;
  HRESULT (*RecognizeAsync)(void *, void *, void **);
};
struct IOcrResultVtbl {
  IInspectableVtbl base;
  HRESULT (*get_Lines)(void *, void **);
  HRESULT (*get_TextAngle)(void *, void **);
};
struct IReferenceOfDoubleVtbl {
  IInspectableVtbl base;
  HRESULT (*get_Value)(void *, double *);
};
struct IOcrLineVtbl {
  IInspectableVtbl base;
  HRESULT (*get_Words)(void *, void **);
};
struct IOcrWordVtbl {
  IInspectableVtbl base;
  HRESULT (*get_BoundingRect)(void *, float (*)[4]);
  HRESULT (*get_Text)(void *, HSTRING *);
};
