import { getLastLiveUpdateTime } from './state.ts';

const DOUBLE_CLICK_INTERVAL_MS = 500;
const DOUBLE_CLICK_RADIUS_PX = 5;
/** An update this soon after a click, with the pointer at rest, is taken as the result of that click. */
const OWN_ACTION_WINDOW_MS = 3000;
const CONTROL_SELECTOR = 'button, a[href], [role=button], input[type=checkbox]';

/**
 * Makes a double click or a held Enter key one activation. The listeners are global, because the first click can move
 * another control under the pointer. A control with `data-repeatable` accepts repeated activations of itself.
 * A click is also ignored just after a live update has moved its control under a resting pointer.
 */
export function suppressRepeatedActivation(): void {
  let lastClick: { control: Element; event: MouseEvent } | undefined;
  let lastMove: PointerEvent | undefined;
  let lastClickAt = -Infinity;
  const findControl = ({ target }: Event) => (target instanceof Element ? target.closest(CONTROL_SELECTOR) : null);
  function cancelEvent(event: Event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  function handleClick(event: MouseEvent) {
    const control = findControl(event);
    // `detail` is 0 for a keyboard activation.
    if (!control || event.detail === 0) return;
    const isAfterLiveUpdate =
      event.timeStamp - getLastLiveUpdateTime() < DOUBLE_CLICK_INTERVAL_MS &&
      (!lastClick || event.timeStamp - lastClickAt > OWN_ACTION_WINDOW_MS);
    const hoveredControl = lastMove && findControl(lastMove);
    lastClickAt = event.timeStamp;
    if (isAfterLiveUpdate && hoveredControl && hoveredControl !== control) return cancelEvent(event);
    const isRepeat =
      event.detail > 1 || (lastClick && event.timeStamp - lastClick.event.timeStamp < DOUBLE_CLICK_INTERVAL_MS);
    if (isRepeat && !(control === lastClick?.control && control.hasAttribute('data-repeatable'))) cancelEvent(event);
    else lastClick = { control, event };
  }
  function handlePointerMove(event: PointerEvent) {
    const { clientX, clientY } = event;
    lastMove = event;
    if (!lastClick) return;
    if (Math.hypot(clientX - lastClick.event.clientX, clientY - lastClick.event.clientY) > DOUBLE_CLICK_RADIUS_PX)
      lastClick = undefined;
  }
  addEventListener('click', handleClick, true);
  addEventListener('pointermove', handlePointerMove, true);
  addEventListener(
    'keydown',
    (event) => event.repeat && event.key === 'Enter' && findControl(event) && cancelEvent(event),
    true,
  );
}
