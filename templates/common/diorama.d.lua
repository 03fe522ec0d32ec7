---@meta
-- What a Diorama script can use, for the Lua language server. `diorama init --update-schema` writes it anew.

---A list of three numbers.
---@class diorama.Vec3
---@field x number
---@field y number
---@field z number
---@field [integer] number
---@operator add(diorama.Vector): diorama.Vec3
---@operator sub(diorama.Vector): diorama.Vec3
---@operator mul(diorama.Vector|number): diorama.Vec3
---@operator div(diorama.Vector|number): diorama.Vec3
---@operator unm: diorama.Vec3
---@field length fun(self: diorama.Vec3): number
---@field normalized fun(self: diorama.Vec3): diorama.Vec3 Zero stays zero.
---@field dot fun(self: diorama.Vec3, other: diorama.Vector): number
---@field cross fun(self: diorama.Vec3, other: diorama.Vector): diorama.Vec3
---@field distance fun(self: diorama.Vec3, other: diorama.Vector): number
---@field lerp fun(self: diorama.Vec3, to: diorama.Vector, share: number): diorama.Vec3

---@alias diorama.Vector diorama.Vec3|number[]

---A rotation, as a list of four numbers.
---@class diorama.Quat
---@field x number
---@field y number
---@field z number
---@field w number
---@field [integer] number
---@operator mul(diorama.Quat): diorama.Quat
---@operator mul(diorama.Vec3): diorama.Vec3
---@operator unm: diorama.Quat
---@field length fun(self: diorama.Quat): number
---@field normalized fun(self: diorama.Quat): diorama.Quat
---@field dot fun(self: diorama.Quat, other: diorama.Quat): number
---@field inverse fun(self: diorama.Quat): diorama.Quat
---@field lerp fun(self: diorama.Quat, to: diorama.Quat, share: number): diorama.Quat Turns evenly, the short way.
---@field eulerAngles fun(self: diorama.Quat): diorama.Vec3 In degrees.

---@return diorama.Vec3
---@overload fun(list: diorama.Vector|number|nil): diorama.Vec3
function vec3(x, y, z) end

---@return diorama.Quat
---@overload fun(): diorama.Quat
---@overload fun(axis: diorama.Vector, degrees: number): diorama.Quat
---@overload fun(pitch: number, yaw: number, roll: number): diorama.Quat
---@overload fun(anglesOrList: diorama.Vector|diorama.Quat): diorama.Quat
function quat(x, y, z, w) end

---@alias diorama.Asset { ["$asset"]: string }

---What is read from a node is a copy; assign it back to change the node.
---@class diorama.Node
---@field position diorama.Vec3
---@field worldPosition diorama.Vec3
---@field eulerAngles diorama.Vec3 In degrees.
---@field rotation diorama.Quat
---@field scale diorama.Vec3
---@field visible boolean
---@field active boolean
---@field tags string[]
---@field material table
---@field light table?
---@field camera table?
---@field args table? An instance's arguments.
---@field parameters table[]
---@field extras any
---@field parent diorama.Node?
---@field children diorama.Node[]
---@field address string
---@field name string
---@field alive boolean
---@field get fun(self: diorama.Node, field: string): any A dotted field.
---@field set fun(self: diorama.Node, field: string, value: any)
---@field component fun(self: diorama.Node, type: string): any Its fields and functions; nil if the node has none.
---@field find fun(self: diorama.Node, address: string): diorama.Node? Looks inside the node, then around it.
---@field send fun(self: diorama.Node, name: string, event?: any) Queues an event for the node's components.
---@field lookAt fun(self: diorama.Node, target: diorama.Vector|diorama.Node)
---@field toLocal fun(self: diorama.Node, point: diorama.Vector): diorama.Vec3
---@field toWorld fun(self: diorama.Node, point: diorama.Vector): diorama.Vec3

---@class diorama.Hit
---@field node diorama.Node
---@field distance number
---@field point diorama.Vec3
---@field normal diorama.Vec3

---@class diorama.CastOptions
---@field mask? integer
---@field triggers? boolean
---@field ignore? diorama.Node|false By default, the script's own node.

---@class diorama.Shape: diorama.CastOptions
---@field kind? "ray"|"sphere"|"box"|"capsule"|"cylinder"
---@field radius? number
---@field height? number
---@field size? diorama.Vector|number
---@field rotation? diorama.Quat

---@class diorama.Timer
---@field cancel fun(self: diorama.Timer)

---@class diorama.Preload
---@field progress number From 0 to 1.
---@field done boolean
---@field cancel fun(self: diorama.Preload)

---@class diorama.Input
---@field down fun(key: string): boolean
---@field pressed fun(key: string): boolean True for the frame in which it went down.
---@field pointer number[] From 0 at the top left corner to 1.
---@field ray fun(): diorama.Vec3, diorama.Vec3 The origin and the direction under the pointer.

---@class diorama.Game
---@field time number Seconds played.
---@field input diorama.Input
---@field camera diorama.Node? The node that the view follows.
---@field args table The scene's arguments.
---@field setArg fun(name: string, value: any)
---@field parameters fun(prefab?: string|diorama.Asset): table[]
---@field find fun(address: string): diorama.Node?
---@field tagged fun(tag: string): diorama.Node[]
---@field spawn fun(definition: table, parent?: diorama.Node): diorama.Node
---@field remove fun(node: diorama.Node?)
---@field pick fun(origin: diorama.Vector, direction: diorama.Vector, tag?: string): diorama.Hit? Against what is drawn.
---@field cast fun(shape: diorama.Shape|"ray"|number|nil, from: diorama.Vector, to: diorama.Vector, options?: diorama.CastOptions): diorama.Hit? Against colliders.
---@field overlap fun(shape: diorama.Shape|number|nil, at: diorama.Vector, options?: diorama.CastOptions): diorama.Node[]
---@field emit fun(name: string, event?: any) Queues an event for all components.
---@field after fun(seconds: number, callback: fun(self: diorama.Self)): diorama.Timer
---@field wait fun(seconds: number) The rest of the hook runs later.
---@field open fun(level: string|diorama.Asset, args?: table): boolean, string? At the end of the frame.
---@field keep fun(node: diorama.Node, kept?: boolean) Carries it into later levels.
---@field save fun(slot: string) At the end of the frame.
---@field load fun(slot: string): boolean, string? At the end of the frame.
---@field saves fun(): string[]
---@field preload fun(level: string|diorama.Asset): diorama.Preload Reads it in the background, while the result is kept.
---@field pin fun(cell: diorama.Node, pinned?: boolean) Keeps it loaded wherever the viewers are.
---@field loadCell fun(cell: diorama.Node): boolean, string? Waits for it.
---@field cellState fun(cell: diorama.Node): "unloaded"|"loading"|"loaded"|"failed"|nil
---@field setViewer fun(name: string, at: diorama.Node|diorama.Vector|nil) Cells load around it; nil removes it.
game = {}

---A component: its fields, its type's functions, and whatever the script puts there.
---@class diorama.Self
---@field node diorama.Node
---@field [string] any

---@class diorama.Ui
---@field state table
---@field label fun(text: any)
---@field field fun(name: string)
---@field button fun(label: string): boolean
---@field number fun(key: string, initial?: number, min?: number, max?: number): number
---@field toggle fun(key: string, initial?: boolean): boolean
---@field text fun(key: string, initial?: string): string
---@field choice fun(key: string, choices: string[]): string

---What a component's script returns. Write `---@type diorama.Type` above its `return`.
---@class diorama.Type
---@field fields? table
---@field start? fun(self: diorama.Self) Once in a component's life, and not again when a saved game is loaded.
---@field attach? fun(self: diorama.Self)
---@field update? fun(self: diorama.Self, dt: number)
---@field detach? fun(self: diorama.Self)
---@field on? table<string, fun(self: diorama.Self, event: any)>
---@field rebuild? fun(self: diorama.Self): table[]
---@field inspector? fun(self: diorama.Self, ui: diorama.Ui)
---@field order? number
---@field editOnly? boolean
---@field transient? boolean
---@field [string] any
