import type { Scalar } from './function-table.ts';

/** A `variant` is passed by value. */
export type Parameter = Scalar | 'bstr' | 'hstring' | 'variant';

/**
 * A method returns an HRESULT, and its result through one more parameter. That is a scalar, `bstr`, `hstring`,
 * `variant`, or the name of an interface, with `?` where it may be null. `void` marks a method with no HRESULT.
 */
export type Method = readonly [slot: number, parameters: readonly Parameter[], result?: string];

export interface Interface {
  /** Only where the driver asks for the interface by its id. */
  iid?: string;
  /** The Windows Runtime namespace below `Windows`. */
  namespace?: string;
  /** A generic interface, here of some kind of object. */
  generic?: boolean;
  methods: Record<string, Method>;
}

const element = 'IUIAutomationElement';
const maybeElement = 'IUIAutomationElement?';
const condition = 'IUIAutomationCondition';

/** Every COM method that the driver calls or implements. e2e/windows/headers.test.ts checks each one. */
// prettier-ignore
export const interfaceTable = {
  IUnknown: { iid: '00000000-0000-0000-c000-000000000046', methods: {
    QueryInterface: [0, ['ptr'], 'ptr'], AddRef: [1, []], Release: [2, []],
  } },

  IUIAutomation: { iid: '30cbe57d-d9d0-452a-ab13-7ac5ac4825ee', methods: {
    ElementFromHandle: [6, ['ptr'], element],
    ElementFromPointBuildCache: [11, ['ptr', 'ptr'], maybeElement],
    GetFocusedElementBuildCache: [12, ['ptr'], maybeElement],
    CreateTreeWalker: [13, ['ptr'], 'IUIAutomationTreeWalker'],
    get_RawViewCondition: [17, [], condition],
    get_ControlViewCondition: [18, [], condition],
    get_ContentViewCondition: [19, [], condition],
    CreateCacheRequest: [20, [], 'IUIAutomationCacheRequest'],
    CreatePropertyCondition: [23, ['int', 'variant'], condition],
    CreateOrCondition: [28, ['ptr', 'ptr'], condition],
    AddPropertyChangedEventHandlerNativeArray: [34, ['ptr', 'int', 'ptr', 'ptr', 'ptr', 'int']],
    AddStructureChangedEventHandler: [37, ['ptr', 'int', 'ptr', 'ptr']],
    RemoveAllEventHandlers: [41, []],
  } },
  IUIAutomation2: { iid: '34723aff-0c9d-49d0-9896-7ab52df8cd8a', methods: {
    put_AutoSetFocus: [59, ['int']], put_ConnectionTimeout: [61, ['uint']], put_TransactionTimeout: [63, ['uint']],
  } },
  IUIAutomationCondition: { methods: {} },
  IUIAutomationCacheRequest: { methods: { AddProperty: [3, ['int']], put_TreeScope: [7, ['int']], put_TreeFilter: [9, ['ptr']] } },
  IUIAutomationElement: { methods: {
    SetFocus: [3, []],
    FindFirst: [5, ['int', 'ptr'], maybeElement],
    FindAllBuildCache: [8, ['int', 'ptr', 'ptr'], 'IUIAutomationElementArray?'],
    BuildUpdatedCache: [9, ['ptr'], element],
    GetCurrentPropertyValueEx: [11, ['int', 'int'], 'variant'],
    GetCachedPropertyValueEx: [13, ['int', 'int'], 'variant'],
    GetCurrentPattern: [16, ['int'], 'IUnknown?'],
    GetCachedChildren: [19, [], 'IUIAutomationElementArray?'],
  } },
  IUIAutomationElementArray: { methods: { get_Length: [3, [], 'int'], GetElement: [4, ['int'], element] } },
  IUIAutomationTreeWalker: { methods: {
    GetParentElementBuildCache: [9, ['ptr', 'ptr'], maybeElement],
    GetFirstChildElementBuildCache: [10, ['ptr', 'ptr'], maybeElement],
    GetNextSiblingElementBuildCache: [12, ['ptr', 'ptr'], maybeElement],
    GetPreviousSiblingElementBuildCache: [13, ['ptr', 'ptr'], maybeElement],
  } },
  IUIAutomationPropertyChangedEventHandler: { iid: '40cd37d4-c756-4b0c-8c6f-bddfeeb13b50', methods: {
    HandlePropertyChangedEvent: [3, ['ptr', 'int', 'variant']],
  } },
  IUIAutomationStructureChangedEventHandler: { iid: 'e81d1b4e-11c5-42f8-9754-e7036c79f054', methods: {
    HandleStructureChangedEvent: [3, ['ptr', 'int', 'ptr']],
  } },
  IUIAutomationExpandCollapsePattern: { iid: '619be086-1f4e-4ee4-bafa-210128738730', methods: { Expand: [3, []], Collapse: [4, []] } },
  IUIAutomationGridPattern: { iid: '414c3cdc-856b-4f5b-8538-3131c6302550', methods: { GetItem: [3, ['int', 'int'], maybeElement] } },
  IUIAutomationInvokePattern: { iid: 'fb377fbe-8ea6-46d5-9c73-6499642d3059', methods: { Invoke: [3, []] } },
  IUIAutomationItemContainerPattern: { iid: 'c690fdb2-27a8-423c-812d-429773c9084e', methods: {
    FindItemByProperty: [3, ['ptr', 'int', 'variant'], maybeElement],
  } },
  IUIAutomationRangeValuePattern: { iid: '59213f4f-7346-49e5-b120-80555987a148', methods: { SetValue: [3, ['double']] } },
  IUIAutomationScrollPattern: { iid: '88f4d42a-e881-459d-a77c-73bbbb7e02dc', methods: { Scroll: [3, ['int', 'int']] } },
  IUIAutomationScrollItemPattern: { iid: 'b488300f-d015-4f19-9c29-bb595e3645ef', methods: { ScrollIntoView: [3, []] } },
  IUIAutomationSelectionPattern: { iid: '5ed5202e-b2ac-47a6-b638-4b0bf140d78e', methods: {
    GetCurrentSelection: [3, [], 'IUIAutomationElementArray?'],
  } },
  IUIAutomationSelectionItemPattern: { iid: 'a8efa66a-0fda-421a-9194-38021f3578ea', methods: { Select: [3, []] } },
  IUIAutomationTablePattern: { iid: '620e691c-ea96-4710-a850-754b24ce2417', methods: {
    GetCurrentColumnHeaders: [4, [], 'IUIAutomationElementArray?'],
  } },
  IUIAutomationTextPattern: { iid: '32eba289-3583-42c9-9c59-3b6d9a1e9b6a', methods: {
    GetSelection: [5, [], 'IUIAutomationTextRangeArray?'], get_DocumentRange: [7, [], 'IUIAutomationTextRange'],
  } },
  IUIAutomationTextRange: { methods: { GetText: [12, ['int'], 'bstr'], MoveEndpointByRange: [15, ['int', 'ptr', 'int']] } },
  IUIAutomationTextRangeArray: { methods: { get_Length: [3, [], 'int'], GetElement: [4, ['int'], 'IUIAutomationTextRange'] } },
  IUIAutomationTogglePattern: { iid: '94cf8058-9b8d-4ab9-8bfd-4cd0a33c8c70', methods: { Toggle: [3, []] } },
  IUIAutomationValuePattern: { iid: 'a94cd8b1-0844-4cd6-9d2d-640537ab39e9', methods: { SetValue: [3, ['bstr']] } },
  IUIAutomationVirtualizedItemPattern: { iid: '6ba3d7a6-04cf-4f11-8793-a8d1cde9969f', methods: { Realize: [3, []] } },
  IUIAutomationWindowPattern: { iid: '0faef453-9208-43ef-bbb2-3b485177864f', methods: { get_CurrentIsModal: [8, [], 'int'] } },

  IAccessible: { iid: '618736e0-3c3d-11cf-810c-00aa00389b71', methods: {
    get_accChildCount: [8, [], 'int'],
    get_accName: [10, ['variant'], 'bstr'],
    get_accValue: [11, ['variant'], 'bstr'],
    get_accRole: [13, ['variant'], 'variant'],
    get_accState: [14, ['variant'], 'variant'],
    get_accDefaultAction: [20, ['variant'], 'bstr'],
    accSelect: [21, ['int', 'variant']],
    accLocation: [22, ['ptr', 'ptr', 'ptr', 'ptr', 'variant']],
    accDoDefaultAction: [25, ['variant']],
    put_accValue: [27, ['variant', 'bstr']],
  } },

  IApplicationActivationManager: { iid: '2e941141-7f97-4756-ba1d-9decde894a3d', methods: {
    ActivateApplication: [3, ['ptr', 'ptr', 'int'], 'uint'],
  } },
  IEnumShellItems: { iid: '70629033-e363-4a28-a567-0db78006e6d7', methods: { Next: [3, ['uint', 'ptr'], 'uint'] } },
  IPersistFile: { iid: '0000010b-0000-0000-c000-000000000046', methods: { Load: [5, ['ptr', 'uint']] } },
  IShellItem: { iid: '43826d1e-e718-42ee-bc55-a1e261c37bfe', methods: {
    BindToHandler: [3, ['ptr', 'ptr', 'ptr'], 'IEnumShellItems'], GetDisplayName: [5, ['int'], 'ptr'],
  } },
  IShellLinkW: { iid: '000214f9-0000-0000-c000-000000000046', methods: {
    GetPath: [3, ['ptr', 'int', 'ptr', 'uint']], GetArguments: [10, ['ptr', 'int']],
  } },

  ID3D11Device: { methods: { CreateTexture2D: [5, ['ptr', 'ptr'], 'ID3D11Texture2D'] } },
  ID3D11DeviceContext: { methods: {
    Map: [14, ['ptr', 'uint', 'int', 'uint', 'ptr']], Unmap: [15, ['ptr', 'uint'], 'void'], CopyResource: [47, ['ptr', 'ptr'], 'void'],
  } },
  ID3D11Texture2D: { iid: '6f15aaf2-d208-4e89-9ab4-489535d34f9c', methods: { GetDesc: [10, ['ptr'], 'void'] } },
  IDXGIDevice: { iid: '54ec77fa-1377-44e6-8c32-88fd5f44c84c', methods: {} },
  IDirect3DDxgiInterfaceAccess: { iid: 'a9b3d012-3df2-4ee3-b8d1-8695f457d3c1', methods: { GetInterface: [3, ['ptr'], 'ID3D11Texture2D'] } },
  IGraphicsCaptureItemInterop: { iid: '3628e81b-3cac-4c60-b7f4-23ce0e0c3356', methods: {
    CreateForWindow: [3, ['ptr', 'ptr'], 'IGraphicsCaptureItem'],
  } },
  IClosable: { namespace: 'Foundation', iid: '30d5a829-7fa4-4026-83bb-d75bae4ea99e', methods: { Close: [6, []] } },
  IDirect3DDevice: { namespace: 'Graphics.DirectX.Direct3D11', iid: 'a37624ab-8d5f-4650-9d3e-9eae3d9bc670', methods: {} },
  IDirect3D11CaptureFrame: { namespace: 'Graphics.Capture', methods: { get_Surface: [6, [], 'IUnknown'] } },
  IDirect3D11CaptureFramePool: { namespace: 'Graphics.Capture', methods: {
    TryGetNextFrame: [7, [], 'IDirect3D11CaptureFrame?'], CreateCaptureSession: [10, ['ptr'], 'IGraphicsCaptureSession'],
  } },
  IDirect3D11CaptureFramePoolStatics2: { namespace: 'Graphics.Capture', iid: '589b103f-6bbc-5df5-a991-02e28b3b66d5', methods: {
    CreateFreeThreaded: [6, ['ptr', 'int', 'int', 'ptr'], 'IDirect3D11CaptureFramePool'],
  } },
  IGraphicsCaptureItem: { namespace: 'Graphics.Capture', iid: '79c3f95b-31f7-4ec2-a464-632ef5d30760', methods: { get_Size: [7, ['ptr']] } },
  IGraphicsCaptureSession: { namespace: 'Graphics.Capture', methods: { StartCapture: [6, []] } },
  IGraphicsCaptureSession2: { namespace: 'Graphics.Capture', iid: '2c39ae40-7d2e-5044-804e-8b6799d4cf9e', methods: {
    put_IsCursorCaptureEnabled: [7, ['byte']],
  } },

  IAsyncInfo: { iid: '00000036-0000-0000-c000-000000000046', methods: { get_Status: [7, [], 'int'] } },
  IAsyncOperation: { generic: true, methods: { GetResults: [8, [], 'ptr'] } },
  IVectorView: { generic: true, methods: { GetAt: [6, ['uint'], 'ptr'], get_Size: [7, [], 'uint'] } },
  ICryptographicBufferStatics: { namespace: 'Security.Cryptography', iid: '320b7e22-3cb0-4cdf-8663-1d28910065eb', methods: {
    CreateFromByteArray: [9, ['uint', 'ptr'], 'IUnknown'],
  } },
  ILanguageFactory: { namespace: 'Globalization', iid: '9b0252ac-0c27-44f8-b792-9793fb66c63e', methods: {
    CreateLanguage: [6, ['hstring'], 'IUnknown'],
  } },
  ISoftwareBitmapStatics: { namespace: 'Graphics.Imaging', iid: 'df0385db-672f-4a9d-806e-c2442f343e86', methods: {
    CreateCopyFromBuffer: [9, ['ptr', 'int', 'int', 'int'], 'IUnknown'],
  } },
  IOcrEngineStatics: { iid: '5bffa85a-3384-3540-9940-699120d428a8', methods: {
    get_MaxImageDimension: [6, [], 'uint'], TryCreateFromLanguage: [9, ['ptr'], 'IOcrEngine?'],
  } },
  IOcrEngine: { methods: { RecognizeAsync: [6, ['ptr'], 'IAsyncOperation'] } },
  IOcrResult: { methods: { get_Lines: [6, [], 'IVectorView'], get_TextAngle: [7, [], 'IReferenceOfDouble?'] } },
  IReferenceOfDouble: { methods: { get_Value: [6, [], 'double'] } },
  IOcrLine: { methods: { get_Words: [6, [], 'IVectorView'] } },
  IOcrWord: { methods: { get_BoundingRect: [6, ['ptr']], get_Text: [7, [], 'hstring'] } },
} as const satisfies Record<string, Interface>;

export const guids = {
  BHID_EnumItems: '94f60519-2850-4924-aa5a-d15e84868039',
  CLSID_ApplicationActivationManager: '45ba127d-10a8-46ea-8ab7-56ea9078943c',
  CLSID_CUIAutomation8: 'e22ad333-b25f-460c-83d0-0581107395c9',
  CLSID_ShellLink: '00021401-0000-0000-c000-000000000046',
  FOLDERID_CommonPrograms: '0139d44e-6afe-49f2-8690-3dafcae6ffb8',
  FOLDERID_Programs: 'a77f5d77-2e2b-44c3-a6a2-aba601054a51',
} as const;
