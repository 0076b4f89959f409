describe('Queue', () => {
  beforeEach(() => reset());
  const fill = () => queue.add(1);

  it('keeps order', async () => {
    expect(await fill()).toBe(1);
  });
  describe.skip('when full', () => {
    test.each([1, 2])('refuses %d', { retry: 3 }, n => { refuse(n); });
  });
  xit('drains', drains);
  it.todo('closes');
});
