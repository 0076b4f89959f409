// Takes the place of the project's reporters, which would overwrite CI's reports.
'use strict';

module.exports = class {
  getLastError() {}
};
