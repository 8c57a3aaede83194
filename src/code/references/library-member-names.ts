/** Names that standard and popular libraries give to members, in lower case and without underscores. */
const LIBRARY_MEMBER_NAMES = new Set(
  `abort abs accept add all any append apply args argv assert assign at attr attributes begin bind body borrow buffer
  build bytes call cancel capacity cast catch cause chain chars children clear click clone close code collect column
  columns commit compare compile concat config connect contains content context copy count create current cursor data
  date day debug decode default delete deref description destroy dispatch display done drain drop dump dumps each
  emit empty encode encoding end entries entry enumerate equals err error errors eval every exec execute exists exit
  expect extend fetch field fields file filename fill filter finally find finish first fit flags flat flatten flush fmt
  focus fold format from get group groups has hash head header headers height help host hour href html id includes index
  info init inner input insert into invoke is item items iter join json key keys kill kind label last left len length
  level limit line lines list listen load loads location lock log lookup lower map match matches max mean merge message
  meta method min mode model month move name new next now off offset ok on once open options order out output params
  parent parse password path pattern pause peek pipe plot poll pop port position post print process props push put query
  range raw read ready receive recv reduce ref register reject release reload remove render repeat replace request reset
  resize resolve response result resume rev reverse right root round route run save scan search second seek select send
  session set settings shape shift show shutdown size skip sleep slice some sort source span splice split stack start
  state status step stop store stream string strip style sub submit subscribe sum swap sync tag take target tell test
  text then time timeout title token top total trace trim truncate type unlock unwrap update upper url use user username
  valid validate value values version view visit wait walk warn warning where width wrap write year zip
  addall addeventlistener andthen asbytes asmut asptr asmutptr asref asslice asstr assertequal charat classname compareto
  containskey copyfromslice endswith extendfromslice filtermap findall findindex flatmap foreach fromiter fromstr
  getattribute getbytes getclass getitem getkey getmessage getmut getname gettext gettime gettype getvalue hasnext
  indexof innerhtml intoinner intoiter isdir isempty iserr isfile isnone isok ispresent issome itermut lastindexof
  maperr mapor okor orelse pushstr readline readlines readtext readtostring removeall setattribute setdefault setitem
  setname setstate setvalue sizehint sortby splitat splitlines splitoff startswith statuscode stripprefix textcontent
  tobe todict tojson tolist tolowercase toowned tostring touppercase tovec tryfrom tryinto unwrapor valueof
  withcapacity writeall writefmt writeline writestr writetext`.split(/\s+/),
);

/** Matches a private name or one of several words, which a library is unlikely to share by chance. */
export const COMPOUND_NAME = /^[_#]|[\p{Ll}\d]\p{Lu}|[\p{L}\d]_\p{L}/u;

/** True if a receiver of unknown type may well be a library's value that has a member called `name`. */
export function isLibraryMemberName(name: string): boolean {
  return name.length < 3 || LIBRARY_MEMBER_NAMES.has(name.toLowerCase().replace(/(?<=.)_/g, ''));
}
