import { jsonReply, type Route } from '../route.js';
import { staticRoute } from './static-file.js';

const ANY_CALLER: Route['access'] = { scope: 'read', resource: 'checked-by-handler' };
const ASSETS = ['start.js', 'swagger-ui-bundle.js', 'swagger-ui.css'];

export const DOCS_ROUTES: Route[] = [
  {
    method: 'GET',
    url: '/openapi.json',
    access: ANY_CALLER,
    async handle() {
      const { describeApi } = await import('../openapi/document.js');
      return jsonReply(describeApi());
    },
  },
  staticRoute('/docs', 'dist/docs/index.html', ANY_CALLER),
  ...ASSETS.map((name) => staticRoute(`/docs/${name}`, `dist/docs/${name}`, ANY_CALLER)),
];
