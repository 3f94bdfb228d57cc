// Appended to the report that ci/html writes. It uses the page as a reader would.
{
  const getText = selector => document.querySelector(selector)?.textContent ?? '';
  const countElements = selector => document.querySelectorAll(selector).length;
  const pressKey = key => document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
  const openChapter = index => {
    const list = document.getElementById('chapters');
    list.selectedIndex = index;
    list.dispatchEvent(new Event('change'));
  };
  const stepTo = substring => {
    for (let remaining = countElements('#steps .step'); !getText('#steps .current').includes(substring); remaining--) {
      if (!remaining) throw new Error(`no step says "${substring}"`);
      pressKey('ArrowDown');
    }
  };
  let passedCount = 0;
  const expect = (description, condition) => {
    if (!condition) throw new Error(description);
    passedCount++;
  };
  let result;
  try {
    window.onerror = message => { result = `failed: ${message}`; };

    expect('it opens at the fault', getText('#steps .current').includes('releases String#2 again'));
    expect('each thread has a column', countElements('#steps th') === 1 + 3);
    expect('the preemption is marked', countElements('#steps .preempted') === 1);
    expect('the source line is marked', getText('#source .current').includes('thread {'));
    expect('the isa says deallocating', getText('#isa-deallocating b') === '1');
    pressKey('Home');
    expect('Home goes to the start', getText('#position').startsWith('step 1 of'));
    expect('the isa goes back too', getText('#isa-deallocating b') === '0');
    pressKey('ArrowDown');
    expect('a retain shows in extra_rc', getText('#isa-extra_rc.changed b') === '1');
    pressKey('ArrowRight');
    expect('right goes to the next thread', getText('#steps .current').includes('reads Person#1.name'));
    const keySteps = countElements('#steps .step');
    pressKey('a');
    expect('A shows every step', countElements('#steps .step') > 2 * keySteps);
    expect('a race has no cycle', countElements('#graph .cycle') === 0);

    openChapter(1);
    expect('the cycle is marked', countElements('#graph .edge.cycle') === 2 && countElements('#graph .node.cycle') === 2);
    pressKey('Home');
    expect('but not before it forms', countElements('#graph .cycle') === 0);

    openChapter(2);
    expect('the side table has the spill', getText('#side').includes('count 2'));
    pressKey('Home');
    stepTo('sets weak reference');
    stepTo('side table for');
    expect('and the weak slot', getText('#side').includes('1 weak slot'));
    stepTo('returns String#1 from objc_autorelease');
    expect('the pool has its entry', getText('#pools').includes('| | String#1'));
    expect('markup stays text', countElements('img') === 0 && getText('#source').includes('<img src=x'));

    openChapter(3);
    expect('a clean scenario shows its coverage', getText('#details').includes('exhausted'));
    expect('nothing else is loaded', performance.getEntriesByType('resource').length === 0);
    result ??= `passed ${passedCount} checks`;
  } catch (error) {
    result = `failed: ${error.message}`;
  }
  document.body.append(Object.assign(document.createElement('output'), { textContent: result }));
}
