// What ffinav assumes of MLIR's base classes where a workspace does not have them. Each keeps only
// the parameters and fields that a name or a hover comes from.

class Dialect {
  string name;
  string cppNamespace = name;
}

// Projects add their own operations to this one.
def Transform_Dialect : Dialect {
  let name = "transform";
  let cppNamespace = "::mlir::transform";
}

class Op<Dialect dialect, string mnemonic> {
  Dialect opDialect = dialect;
  string opName = mnemonic;
  string cppNamespace = dialect.cppNamespace;
}
class LLVM_OpBase<Dialect dialect, string mnemonic> : Op<dialect, mnemonic>;
class Arguments<dag args> { dag arguments = args; }
class Results<dag rets> { dag results = rets; }

class TypeDef<Dialect owner, string name> {
  Dialect dialect = owner;
  string cppClassName = name # "Type";
}
class AttrDef<Dialect owner, string name> {
  Dialect dialect = owner;
  string cppClassName = name # "Attr";
}
class ArrayOfAttr<Dialect owner, string name, string attrMnemonic> : AttrDef<owner, name> {
  string mnemonic = attrMnemonic;
}
class EnumAttr<Dialect owner, EnumInfo enumInfo, string name = ""> : AttrDef<owner, enumInfo.className> {
  string mnemonic = name;
  string summary = enumInfo.summary;
  string cppNamespace = enumInfo.cppNamespace;
  EnumInfo enum = enumInfo;
}

// These constrain a type or an attribute that is defined elsewhere.
class DialectType<Dialect owner>;
class DialectAttr<Dialect owner>;

class EnumInfo<string name, string about, list<EnumCase> cases> {
  string className = name;
  string summary = about;
  list<EnumCase> enumerants = cases;
}
class EnumAttrInfo<string name, string about, list<EnumCase> cases> : EnumInfo<name, about, cases> {
  bit genSpecializedAttr = 1;
}
class I32Enum<string name, string about, list<EnumCase> cases> : EnumInfo<name, about, cases>;
class I64Enum<string name, string about, list<EnumCase> cases> : EnumInfo<name, about, cases>;
class I32BitEnum<string name, string about, list<EnumCase> cases> : EnumInfo<name, about, cases>;
class I64BitEnum<string name, string about, list<EnumCase> cases> : EnumInfo<name, about, cases>;
class I32EnumAttr<string name, string about, list<EnumCase> cases> : EnumAttrInfo<name, about, cases>;
class I64EnumAttr<string name, string about, list<EnumCase> cases> : EnumAttrInfo<name, about, cases>;
class I8BitEnumAttr<string name, string about, list<EnumCase> cases> : EnumAttrInfo<name, about, cases>;
class I16BitEnumAttr<string name, string about, list<EnumCase> cases> : EnumAttrInfo<name, about, cases>;
class I32BitEnumAttr<string name, string about, list<EnumCase> cases> : EnumAttrInfo<name, about, cases>;
class I64BitEnumAttr<string name, string about, list<EnumCase> cases> : EnumAttrInfo<name, about, cases>;

class EnumCase<string sym> { string symbol = sym; }
class I32EnumCase<string sym> : EnumCase<sym>;
class I64EnumCase<string sym> : EnumCase<sym>;
class I32EnumAttrCase<string sym> : EnumCase<sym>;
class I64EnumAttrCase<string sym> : EnumCase<sym>;
class I32BitEnumAttrCase<string sym> : EnumCase<sym>;
class I32BitEnumAttrCaseBit<string sym> : EnumCase<sym>;
class I32BitEnumAttrCaseNone<string sym> : EnumCase<sym>;
class I32BitEnumAttrCaseGroup<string sym> : EnumCase<sym>;

class Interface<string name> { string cppInterfaceName = name; }
class OpInterface<string name> : Interface<name>;
class TypeInterface<string name> : Interface<name>;
class AttrInterface<string name> : Interface<name>;

class PassBase<string flag> { string argument = flag; }
class Pass<string flag> : PassBase<flag>;
class InterfacePass<string flag> : PassBase<flag>;
class Option<string variable, string flag, string valueType> {
  string cppName = variable;
  string argument = flag;
  string type = valueType;
}
class ListOption<string variable, string flag, string valueType> : Option<variable, flag, valueType>;

class Pattern<dag source> { dag sourcePattern = source; }
class Pat<dag source> : Pattern<source>;
