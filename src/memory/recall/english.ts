// English word lists. Those of other languages come from `text/languages.ts`.

const splitWords = (words: string) => words.trim().split(/\s+/);

/** Function words, which a query uses only if it has no other terms. */
export const STOP_WORDS = splitWords(`
  a about above after again against all also am an and any anything are aren as at be because been before being below
  between both but by can cannot could couldn d did didn do does doesn doing don done down during each either else ever
  few for from further had hadn has hasn have haven having he her here hers herself him himself his how i if in into is
  isn it its itself just ll m me might more most much must my myself no nor not of off on once only onto or other our
  ours ourselves out over please re s same shall she should shouldn so some something such t than that the their theirs
  them themselves then there these they this those through to too under until up upon us ve very was wasn we were
  weren what whatever when where whether which while who whom whose why will with within without would wouldn you your
  yours yourself`);

/** Generic and question-framing words, which match with a reduced weight. */
export const LOW_WEIGHT_WORDS = splitWords(`
  able according across along already always another around ask aspect back based become best better bring clear come
  comprehensive consider conversation currently describe detail different discuss explain far feel find get give go good
  happen help include including item keep kind know let like likely list long look lot made make many mean mention need
  new now often one order overall own particular put really recall recently regarding related remember remind say see
  several share since sort specific still stuff suggest summarize summary sure take talk tell thing think throughout
  time try type use usually various want way well yet`);

/** Irregular inflections, which the stemmer can't map to their lemma. Forms that are also common nouns are omitted. */
export const IRREGULAR_FORMS = splitWords(`
  become:became begin:began,begun bite:bitten blow:blew,blown break:broke,broken bring:brought build:built buy:bought
  catch:caught child:children choose:chose,chosen come:came deal:dealt dig:dug draw:drew,drawn dream:dreamt
  drink:drank,drunk drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found
  fly:flew,flown foot:feet forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes
  grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held keep:kept know:knew,known lead:led learn:learnt
  lend:lent lose:lost make:made man:men mean:meant meet:met mouse:mice pay:paid rebuild:rebuilt rewrite:rewrote,rewritten
  ride:rode,ridden run:ran say:said see:saw,seen seek:sought sell:sold send:sent shoot:shot show:shown sing:sang,sung
  sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam,swum take:took,taken
  teach:taught tell:told think:thought throw:threw,thrown tooth:teeth understand:understood wake:woke,woken
  wear:wore,worn win:won woman:women write:wrote,written`).flatMap((entry) => {
  const [word = '', forms = ''] = entry.split(':');
  return forms.split(',').map((form) => ({ form, word }));
});
